#pragma once

#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/model_file.hpp"
#include "hinge/kernels/feature_map.hpp"
#include "hinge/learners/semidefinite.hpp"
#include "hinge/learners/train.hpp"
#include "hinge/models/diagnostics.hpp"
#include "hinge/selection/cross_validate.hpp"
#include "hinge/selection/tune.hpp"
#include "hinge/solver/dual_qp.hpp"

#ifdef HINGE_COMPILED
#include "hinge/detail/compiled.hpp"
#endif
