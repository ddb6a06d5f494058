#pragma once

// The functions that hinge/compiled.cpp compiles for a program that defines HINGE_COMPILED in every
// source file. They lead to nearly all of the library's code.

#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/model_file.hpp"
#include "hinge/learners/calibration.hpp"
#include "hinge/learners/hard_margin.hpp"
#include "hinge/learners/novelty.hpp"
#include "hinge/learners/nu_svm.hpp"
#include "hinge/learners/regression.hpp"
#include "hinge/learners/soft_margin.hpp"
#include "hinge/selection/cross_validate.hpp"
#include "hinge/selection/tune.hpp"

#ifdef HINGE_COMPILING
#define HINGE_INSTANCE template
#else
#define HINGE_INSTANCE extern template
#endif

namespace hinge::detail {

HINGE_INSTANCE Dataset read_rows(std::istream&, std::string_view, double, int);
HINGE_INSTANCE void write_model(std::ostream&, const AnyModel&);
HINGE_INSTANCE AnyModel read_model(Envelope, int);

HINGE_INSTANCE Features prepare_features(const Samples&, std::span<const double>, Scale, int);
HINGE_INSTANCE std::unique_ptr<Gram> choose_gram(const BuiltinKernel&, const Samples&,
                                                 const Targets&, const Options&);
HINGE_INSTANCE std::unique_ptr<const Evaluator> choose_evaluator(const std::vector<Machine>&,
                                                                 const BuiltinKernel&,
                                                                 const Samples&, Indices, int);

HINGE_INSTANCE void VectorExpansion::evaluate(const Samples&, int, Sink) const;

#define HINGE_FORMULATION(F)                                           \
  HINGE_INSTANCE Fit fit_of(const F&);                                 \
  HINGE_INSTANCE std::shared_ptr<const VectorExpansion> train_builtin( \
      const F&, const BuiltinKernel&, const Samples&, const Targets&, const Options&)
HINGE_FORMULATION(HardMargin);
HINGE_FORMULATION(SoftMargin);
HINGE_FORMULATION(NuSvm);
HINGE_FORMULATION(EpsilonSvr);
HINGE_FORMULATION(NuSvr);
HINGE_FORMULATION(OneClass);
HINGE_FORMULATION(Svdd);

HINGE_INSTANCE std::vector<Machine> fit_machines(const Fit&, const Gram&, const Targets&,
                                                 const Tasks&, const Options&, Monitor&);
HINGE_INSTANCE CalibratedMachines fit_calibrated(const Fit&, const Gram&, bool, const Targets&,
                                                 const Tasks&, const std::vector<int>&,
                                                 const Options&, Monitor&);

HINGE_INSTANCE CrossValidation<std::vector<double>> validate(const Learner&, const Targets&,
                                                             const Validation&, const Options&);
HINGE_INSTANCE SearchResult search_grid(const Learner&, const Targets&, const Search&, Options&);

}  // namespace hinge::detail
