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

// NOLINTBEGIN(bugprone-macro-parentheses): INSTANCE stands for keywords.
// clang-format off
#define HINGE_FORMULATION(INSTANCE, F)                                                             \
  INSTANCE Fit fit_of(const F&);                                                                   \
  INSTANCE std::shared_ptr<const VectorExpansion> train_builtin(                                   \
      const F&, const BuiltinKernel&, const Samples&, const Targets&, const Options&, Monitor&);

#define HINGE_INSTANCES(INSTANCE)                                                                  \
  namespace hinge::detail {                                                                        \
  INSTANCE Dataset read_rows(std::istream&, std::string_view, FirstIndex, double, int);            \
  INSTANCE void write_model(std::ostream&, const AnyModel&);                                       \
  INSTANCE AnyModel read_model(Envelope, int);                                                     \
  INSTANCE Features prepare_features(const Samples&, const Targets&, const Options&, Threads);     \
  INSTANCE std::unique_ptr<Gram> choose_gram(                                                      \
      const BuiltinKernel&, const Samples&, const Targets&, const Options&, Threads);              \
  INSTANCE std::unique_ptr<const Evaluator> choose_evaluator(                                      \
      const std::vector<Machine>&, const BuiltinKernel&, const Samples&, Indices, int);            \
  INSTANCE void VectorExpansion::evaluate(const Samples&, int, Sink) const;                        \
  INSTANCE std::vector<Machine> fit_machines(                                                      \
      const Fit&, const Gram&, const Targets&, const Tasks&, const Options&, Monitor&);            \
  INSTANCE CalibratedMachines fit_calibrated(                                                      \
      const Fit&, const Gram&, const Calibrator&, const Targets&, const Tasks&, const Options&,    \
      Monitor&);                                                                                   \
  INSTANCE CrossValidation<std::vector<double>> validate(                                          \
      const Learner&, const Targets&, const Validation&, const Options&);                          \
  INSTANCE SearchResult search_grid(const Learner&, const Targets&, const Search&, Options&);      \
  HINGE_FORMULATION(INSTANCE, HardMargin)                                                          \
  HINGE_FORMULATION(INSTANCE, SoftMargin)                                                          \
  HINGE_FORMULATION(INSTANCE, NuSvm)                                                               \
  HINGE_FORMULATION(INSTANCE, EpsilonSvr)                                                          \
  HINGE_FORMULATION(INSTANCE, NuSvr)                                                               \
  HINGE_FORMULATION(INSTANCE, OneClass)                                                            \
  HINGE_FORMULATION(INSTANCE, Svdd)                                                                \
  }
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

HINGE_INSTANCES(extern template)
