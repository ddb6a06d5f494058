#pragma once

#include <svm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "optimality/random_problem.hpp"

namespace hinge::test {

/// LIBSVM's solution as a machine, and its decision values. A huge C stands in for the hard margin.
inline std::pair<Machine, Eigen::ArrayXd> libsvm_solution(TrainingProblem problem,
                                                          double tolerance) {
  std::vector<std::vector<svm_node>> nodes;
  std::vector<svm_node*> rows;
  for (const PlainRow& row : plain_rows(problem.x)) {
    nodes.emplace_back();
    for (const auto& [column, value] : row) nodes.back().push_back({int(column) + 1, value});
    nodes.back().push_back({-1, 0});
    rows.push_back(nodes.back().data());
  }
  const svm_problem data{int(rows.size()), problem.y.data(), rows.data()};
  const Recipe& recipe = problem.recipe;
  svm_parameter settings{};
  settings.svm_type =
      std::array{C_SVC, C_SVC, NU_SVC, EPSILON_SVR, NU_SVR, ONE_CLASS}.at(int(recipe.method));
  settings.kernel_type = std::array{LINEAR, POLY, RBF, SIGMOID}.at(int(problem.kernel.type));
  settings.degree = problem.kernel.degree;
  settings.gamma = *problem.kernel.gamma;
  settings.coef0 = problem.kernel.coef0;
  settings.cache_size = 100;
  settings.eps = tolerance;
  settings.C = recipe.c.value_or(1e30);
  settings.nu = recipe.nu.value_or(0.5);
  settings.p = recipe.epsilon.value_or(0);
  settings.shrinking = 1;

  // It puts +1 on the positive side, whichever label comes first.
  svm_model* model = svm_train(&data, &settings);
  Machine machine;
  machine.bias = -model->rho[0];
  for (int j = 0; j < model->l; ++j) {
    machine.rows.push_back(model->sv_indices[j] - 1);
    machine.coefficients.push_back(model->sv_coef[0][j]);
  }
  Eigen::ArrayXd values(data.l);
  for (int i = 0; i < data.l; ++i) svm_predict_values(model, rows[i], &values[i]);
  svm_free_and_destroy_model(&model);
  return {machine, values};
}

/// It does not return the tube that nu-SVR finds, so take it from the innermost support vector, or
/// from the outermost other row, or as none.
inline std::array<double, 3> possible_tubes(const Machine& machine, const Eigen::VectorXd& errors) {
  Eigen::VectorXd others = errors;
  double innermost = errors.maxCoeff();
  for (const Index row : machine.rows) {
    innermost = std::min(innermost, errors[row]);
    others[row] = 0;
  }
  return {innermost, others.maxCoeff(), 0};
}

/// Whether a one-class machine's w is zero to within the tolerance, so that its boundary is noise.
inline bool has_no_boundary(const Machine& machine, const Verdict& verdict, double tolerance) {
  double squared_norm = 0;
  double total = 0;
  for (std::size_t j = 0; j < machine.rows.size(); ++j) {
    squared_norm += machine.coefficients[j] * (verdict.values[machine.rows[j]] - machine.bias);
    total += machine.coefficients[j];
  }
  return std::abs(squared_norm) / total <= tolerance * verdict.unit;
}

inline bool libsvm_passes(const TrainingProblem& problem, double tolerance) {
  auto [machine, values] = libsvm_solution(problem, tolerance);
  PlainGram gram(problem.kernel, problem.x);
  const Posed posed{problem.recipe, problem.y, Eigen::VectorXd::Ones(gram.size())};
  const Verdict verdict = judge(posed, machine, gram);
  if (problem.recipe.method == Method::OneClass && has_no_boundary(machine, verdict, tolerance))
    return false;
  const Eigen::VectorXd errors = (verdict.values - problem.y).cwiseAbs();
  for (const double tube : possible_tubes(machine, errors)) {
    machine.epsilon = tube;
    if (flaw_in(judge(posed, machine, gram), values, tolerance).empty()) return true;
  }
  return false;
}

/// Whether LIBSVM's solution passes the check that ours must. It cannot be interrupted, so it runs
/// in a child process, which leaves after 2,000 progress marks: each stands for as many steps as
/// there are variables, up to 1,000.
inline bool libsvm_solves(const TrainingProblem& problem, double tolerance) {
  if (problem.recipe.method == Method::Svdd) return false;
  const pid_t child = fork();
  require(child >= 0, {"cannot start a process for LIBSVM"});
  if (child == 0) {
    svm_set_print_string_function([](const char* /*text*/) {
      static int marks = 0;
      if (++marks > 2000) _exit(1);
    });
    _exit(libsvm_passes(problem, tolerance) ? 0 : 1);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace hinge::test
