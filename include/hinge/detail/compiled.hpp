#pragma once

// The functions that hinge/compiled.cpp compiles, for a program that defines HINGE_COMPILED in
// every source file. They lead to nearly all of the library's code. None of them allocates an Eigen
// object, because Eigen's allocator changes with flags such as -march.

#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/model_file.hpp"
#include "hinge/learners/train.hpp"
#include "hinge/selection/cross_validate.hpp"
#include "hinge/selection/tune.hpp"

#ifndef HINGE_INSTANCE
#define HINGE_INSTANCE extern template
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the macros' arguments are names of types.
#define HINGE_KERNEL(Type, name) \
  HINGE_INSTANCE detail::ErasedKernel detail::erase_leaf<Eigen::VectorXd>(const Type&);
#define HINGE_FORMULATION(Type, name) \
  HINGE_INSTANCE detail::ErasedFormulation detail::erase_formulation(const Type&);
// NOLINTEND(bugprone-macro-parentheses)

namespace hinge {

HINGE_KERNELS(HINGE_KERNEL)
HINGE_FORMULATIONS(HINGE_FORMULATION)
HINGE_INSTANCE AnyModel train_any(const AnyFormulation&, const AnyKernel&, const AnyFeatures&,
                                  const AnyLabels&, const Options&, const AnyCalibration&);
HINGE_INSTANCE detail::Calibrate detail::make_calibrator(const Calibration&, const Targets&, bool);
HINGE_INSTANCE detail::MatrixAndSolver detail::make_linear(const Samples&, bool, Threads);
HINGE_INSTANCE AnyModel detail::train_model(const Learner&);
HINGE_INSTANCE detail::HeldOut detail::held_out_values(const Learner&, const Folds&);
HINGE_INSTANCE SearchResult detail::search_grid(Learner&, const Search&, const Folds&);
HINGE_INSTANCE detail::ErasedKernel detail::erase_builtin(const BuiltinKernel&);
HINGE_INSTANCE detail::ErasedKernel detail::erase_combination(KernelType, double,
                                                              std::vector<ErasedKernel>);
HINGE_INSTANCE std::unique_ptr<detail::KernelMatrix> detail::formula_matrix(const Formula&,
                                                                            const Samples&,
                                                                            Threads);
HINGE_INSTANCE void detail::Expansion::evaluate(const Samples&, int, DecisionSink) const;
HINGE_INSTANCE Index detail::parse_block(std::string_view, std::string_view, Index, FirstIndex,
                                         std::vector<DatasetRows>&, int);
HINGE_INSTANCE void detail::write_model(std::ostream&, const AnyModel&);
HINGE_INSTANCE AnyModel detail::read_model(std::istream&, const ErasedKernel*, int);

}  // namespace hinge
