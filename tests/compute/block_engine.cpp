#include <array>
#include <cmath>
#include <vector>

#include "hinge/detail/compute/kernel_cache.hpp"
#include "hinge/detail/compute/linear_matrix.hpp"
#include "hinge/detail/data/eigen.hpp"
#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/plain_kernel.hpp"
#include "support/skip.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

using detail::Precision;

std::unique_ptr<detail::KernelMatrix> matrix_of(const BuiltinKernel& kernel,
                                                const detail::Samples& x) {
  auto matrix = detail::erase_builtin(kernel).matrix(x, 1);
  matrix->compute_diagonal(1);
  return matrix;
}

/// The whole matrix, as the solver reads it.
Eigen::MatrixXd filled(const detail::KernelMatrix& gram, Precision precision) {
  const std::vector<Index> all = detail::all_indices(gram.size());
  const auto columns = gram.columns(all, {precision});
  Eigen::MatrixXd values(columns->stride(), gram.size());
  detail::parallel_chunks(gram.size(), detail::max_streamed, 1, [&](Index first, Index count) {
    columns->fill({detail::Indices(all).subspan(first, count)}, &values(0, first));
  });
  return values.topRows(gram.size()).transpose();
}

TEST_CASE("The block engine agrees with plain loops, whatever is left of a tile", "[isa]") {
  const Index rows = GENERATE(1, 5, 17, 103);
  const auto [cols, density] = GENERATE(table<Index, double>(
      {{1, 1}, {7, 1}, {33, 1}, {301, 1}, {100, 0.1}, {3000, 0.01}, {1500, 0.1}}));
  const Eigen::MatrixXd x = Dice(1).matrix(rows, cols, density) / std::sqrt(double(cols) * density);
  const SparseRowMatrix sparse = x.sparseView();
  const detail::Samples samples = density < 1 ? detail::as_samples(sparse) : detail::as_samples(x);
  for (const BuiltinKernel& kernel : std::array<BuiltinKernel, 5>{
           Linear{}, Polynomial{1, 3}, Polynomial{5, 0.3, 1}, Rbf{.gamma = 0.7}, Sigmoid{2, -1}}) {
    CAPTURE(rows, cols, kernel.type, kernel.degree);
    const auto matrix = matrix_of(kernel, samples);
    const detail::KernelMatrix& gram = *matrix;
    const Eigen::MatrixXd exact = PlainGram(kernel, x).matrix();
    const double size = 1 + exact.cwiseAbs().maxCoeff();
    CHECK(distance(Eigen::VectorXd::Map(gram.diagonal().data(), rows), exact.diagonal()) <
          1e-14 * size);
    CHECK(distance(filled(gram, Precision::Double), exact) < 1e-14 * size);
    CHECK(distance(filled(gram, Precision::Single), exact) < 5e-6 * size);
  }
}

TEST_CASE("The exponential and tanh keep their relative accuracy over their range", "[isa]") {
  Eigen::MatrixXd x(201, 1);  // row 0 meets arguments from 1e-12 to 64
  x << 0, Eigen::ArrayXd::LinSpaced(200, std::log(1e-6), std::log(8)).exp();
  const auto relative_error = [&](const BuiltinKernel& kernel, Precision precision) {
    const Eigen::ArrayXXd exact = PlainGram(kernel, x).matrix();
    const Eigen::ArrayXXd fast = filled(*matrix_of(kernel, detail::as_samples(x)), precision);
    return ((fast - exact) / (exact.abs() + 1e-300)).abs().maxCoeff<Eigen::PropagateNaN>();
  };
  // An argument of 64 magnifies its own rounding 64 times.
  CHECK(relative_error(Rbf{.gamma = 1}, Precision::Double) < 4e-14);
  CHECK(relative_error(Rbf{.gamma = 1}, Precision::Single) < 4e-5);
  CHECK(relative_error(Sigmoid{.gamma = 1}, Precision::Double) < 2e-15);
  CHECK(relative_error(Sigmoid{.gamma = 1}, Precision::Single) < 1e-6);
}

TEST_CASE("Huge arguments saturate the exponential and tanh", "[isa]") {
  const Eigen::MatrixXd x{{-1e12}, {1e12}};
  const Precision precision = GENERATE(Precision::Single, Precision::Double);
  const auto rbf = matrix_of(Rbf{.gamma = 1}, detail::as_samples(x));
  const detail::Formula formula(Sigmoid{.gamma = 1});
  // The block engine itself, which training would leave for exact sums on such rows.
  const detail::VectorMatrix sigmoid({formula, detail::as_samples(x), 1}, detail::as_samples(x));
  CHECK(distance(filled(*rbf, precision), Eigen::MatrixXd{{1, 0}, {0, 1}}) < 1e-30);
  CHECK(distance(filled(sigmoid, precision), Eigen::MatrixXd{{1, -1}, {-1, 1}}) < 1e-30);
}

TEST_CASE("Products are right, and the same to the bit with any cache", "[isa]") {
  const Eigen::MatrixXd x = Dice(2).matrix(400, GENERATE(5, 200));
  const Rbf kernel{.gamma = 1.0 / double(x.cols())};
  const auto gram = matrix_of(kernel, detail::as_samples(x));
  const Eigen::MatrixXd exact = PlainGram(kernel, x).matrix();
  std::array matrices{detail::KernelCache(*gram, 0, 1), detail::KernelCache(*gram, 300'000, 2),
                      detail::KernelCache(*gram, 1 << 24, 1)};
  Dice dice(3);
  std::vector<Index> rows = detail::all_indices(400);
  for (int round = 0; round < 20; ++round) {
    if (round % 5 == 4) std::erase_if(rows, [&](Index) { return dice.chance(0.3); });
    std::vector<Index> points = rows;
    std::erase_if(points, [&](Index) { return dice.chance(0.7); });
    const Eigen::VectorXd weights = dice.matrix(std::ssize(points), 1);
    std::vector<std::vector<double>> products;
    for (detail::KernelCache& matrix : matrices) {
      matrix.focus(rows);
      products.emplace_back(rows.size());
      matrix.add_product(rows, {points, {weights.data(), points.size()}}, products.back().data());
      CHECK(products.back() == products.front());
    }
    CHECK(distance(Eigen::VectorXd::Map(products[0].data(), std::ssize(rows)),
                   exact(rows, points) * weights) < 1e-12);
  }
}

TEST_CASE("Fault: sizes overflow 32 bits") {
  CHECK(SolverOptions{.cache_mb = 10'000}.cache_bytes() == 10'485'760'000);

  // The cache's pages are never touched, so they cost nothing.
  constexpr Index row_bytes = 1 << 20;
  const std::vector<Index> points = detail::all_indices(2500);
  detail::RowCache cache(2500 * row_bytes);
  cache.reset(points, 2500, row_bytes);
  skip_unless(cache.capacity() >= 2500, "the system does not promise 2.5 GB");
  cache.admit(points);
  CHECK(static_cast<char*>(cache.find(2499)) - static_cast<char*>(cache.find(0)) ==
        2499 * row_bytes);
}

}  // namespace
}  // namespace hinge::test
