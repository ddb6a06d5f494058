#pragma once

#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "hinge/hinge.hpp"

// Small trained models that between them use every part of a model file.
namespace hinge::test {

/// Rows of four features in [-1, 1], about a third of them zero.
inline Eigen::MatrixXd sample_rows(Index rows, std::uint64_t seed) {
  detail::Random random(seed);
  Eigen::MatrixXd x(rows, 4);
  for (double& value : x.reshaped()) value = random.below(3) == 0 ? 0 : 2 * random.uniform() - 1;
  return x;
}

/// Sparse rows in which x's column j is column (j + 1) * step - 1.
inline SparseRowMatrix spread_out(const Eigen::MatrixXd& x, Index step = 1) {
  detail::SparseRows rows;
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < x.cols(); ++j) rows.add((j + 1) * step - 1, x(i, j));
    rows.end_row();
  }
  return detail::to_sparse({std::move(rows), x.cols() * step});
}

inline constexpr Index hashed_step = 500'000'000;

struct SampleModel {
  AnyModel model;
  SparseRowMatrix queries;
};

inline std::map<std::string, SampleModel> train_sample_models() {
  const Eigen::MatrixXd x = sample_rows(40, 1);
  const Eigen::MatrixXf floats = x.cast<float>();
  const SparseRowMatrix sparse = spread_out(x);
  const SparseRowMatrix hashed = spread_out(x, hashed_step);
  const Eigen::VectorXd quantity = x.col(0).array().sin() + x.col(1).array() * x.col(2).array();
  const Eigen::VectorXd two =
      (quantity.array() > 0.1).select(Eigen::VectorXd::Constant(40, 0.1), -7);
  Eigen::VectorXd four(40);
  std::vector<std::string> words;
  for (Index i = 0; i < 40; ++i) {
    four[i] = (x(i, 0) > 0 ? 2 : 0) + (x(i, 1) + x(i, 3) > 0 ? 9 : 0);
    words.emplace_back(four[i] == 0 ? "rot" : four[i] == 2 ? "gr\xc3\xbcn" : "10");
  }
  const Metadata names{
      {"size", "colour=a", "colour=b", "age"}, "kind", {{"colour", {"a", "b"}, 1}}, "a note"};
  const Options standard{.scaling = Scale::Standard};
  const Options against_all{.multiclass = Multiclass::OneVsAll};

  const Eigen::MatrixXd queries = sample_rows(60, 2);
  std::map<std::string, SampleModel> all;
  const auto add = [&](const char* name, const AnyModel& model) {
    const Layout& layout = model.layout();
    all.emplace(name, SampleModel{model, layout.sparse ? spread_out(queries, layout.columns / 4)
                                                       : SparseRowMatrix(queries.sparseView())});
  };
  add("text-labels", {train(SoftMargin{10}, Rbf{}, x, words, standard), names});
  add("float-vectors", train(NuSvm{0.3}, Polynomial{5, 0.5, 1}, floats, two));
  add("integer-labels", train(SoftMargin{}, Sigmoid{0.2, -0.1}, sparse,
                              Eigen::VectorXi(four.cast<int>()), against_all));
  add("linear-pairs", train(SoftMargin{}, Linear{}, sparse, four, {.scaling = Scale::Range}));
  add("hashed-columns", train(HardMargin{}, Rbf{2}, hashed, two, {.scaling = Scale::MaxAbs}));
  add("perceptron", train(Perceptron{.max_passes = 5}, x, four));
  add("calibrated-two", train_calibrated(SoftMargin{}, Linear{}, x, two));
  add("calibrated-pairs", train_calibrated(SoftMargin{}, Rbf{}, x, four));
  add("calibrated-against-all", train_calibrated(SoftMargin{}, Rbf{}, x, four, against_all));
  add("calibrated-weighted",
      train_calibrated(SoftMargin{}, Rbf{}, x, four, {.class_weights = {{2, 20}}}));
  add("zero-based", {train(SoftMargin{}, Rbf{}, sparse, two), {.first_index = FirstIndex::Zero}});
  add("epsilon-regressor", train(EpsilonSvr{}, Rbf{}, sparse, quantity, standard));
  add("nu-regressor", train(NuSvr{}, Linear{}, x, quantity));
  add("no-support-vectors", train(EpsilonSvr{.epsilon = 100}, Rbf{}, x, quantity));
  add("one-class", train(OneClass{0.3}, Rbf{}, sparse));
  add("svdd", train(Svdd{0.3}, Polynomial{2, 1, 1}, sparse, standard));
  add("svdd-linear", train(Svdd{0.3}, Linear{}, x));
  const Eigen::MatrixXd gram = x * x.transpose();
  all.emplace("precomputed", SampleModel{train(SoftMargin{}, Precomputed{}, gram, two),
                                         Eigen::MatrixXd(queries * x.transpose()).sparseView()});
  return all;
}

inline const std::map<std::string, SampleModel>& sample_models() {
  static const auto all = train_sample_models();
  return all;
}

inline const AnyModel& sample_model(std::string_view name) {
  return sample_models().at(std::string(name)).model;
}

inline std::string saved_bytes(const AnyModel& model) {
  std::ostringstream stream;
  save_model(stream, model);
  return stream.str();
}

template <SavableModel M = AnyModel>
M from_bytes(const std::string& bytes) {
  std::istringstream stream(bytes);
  return load_model<M>(stream);
}

}  // namespace hinge::test
