#pragma once

#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/model_file.hpp"
#include "hinge/learners/calibration.hpp"
#include "hinge/learners/hard_margin.hpp"
#include "hinge/learners/novelty.hpp"
#include "hinge/learners/nu_svm.hpp"
#include "hinge/learners/perceptron.hpp"
#include "hinge/learners/regression.hpp"
#include "hinge/learners/semidefinite.hpp"
#include "hinge/learners/soft_margin.hpp"
#include "hinge/learners/train.hpp"
#include "hinge/models/diagnostics.hpp"
#include "hinge/selection/cross_validate.hpp"
#include "hinge/selection/tune.hpp"
#include "hinge/solver/dual_qp.hpp"

#ifdef HINGE_COMPILED
#include "hinge/compiled.hpp"
#endif
