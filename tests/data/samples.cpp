#include <array>
#include <string>
#include <vector>

#include "hinge/detail/data/column_map.hpp"
#include "hinge/detail/data/eigen.hpp"
#include "hinge/detail/data/labels.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Whole numbers, which single precision holds exactly, among zeros.
Eigen::MatrixXd whole_numbers() { return (9 * Dice(1).matrix(7, 5, 0.6)).array().round(); }

Eigen::MatrixXd as_read(const FeatureMatrix auto& x) {
  return detail::to_dense(detail::as_samples(x));
}

Eigen::MatrixXd as_read_alone(const FeatureVector auto& x) {
  Eigen::MatrixXd row;
  detail::with_one_sample(x, [&](const detail::Samples& one) { row = detail::to_dense(one); });
  return row;
}

TEST_CASE("Every form of a dense matrix reads as the same samples") {
  const Eigen::MatrixXd x = whole_numbers();
  const RowMajor by_rows = x;
  const Eigen::MatrixXd flipped = x.transpose();
  using Strided = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::Stride<14, 2>>;

  CHECK(as_read(by_rows) == x);
  CHECK(as_read(Eigen::MatrixXf(x.cast<float>())) == x);
  CHECK(as_read(flipped.transpose()) == x);
  CHECK(as_read(Eigen::Map<const RowMajor>(by_rows.data(), 7, 5)) == x);
  CHECK(as_read(Strided(x.data(), 4, 3)) == x(Eigen::seq(0, 6, 2), Eigen::seq(0, 4, 2)));
  CHECK(as_read(x.block(1, 2, 4, 3)) == x.block(1, 2, 4, 3));
  CHECK(as_read(by_rows.col(3)) == x.col(3));
  CHECK(as_read(x.row(3)) == x.row(3));
  CHECK(as_read(2 * x.array().cast<float>()) == 2 * x);
  CHECK(as_read(x * Eigen::MatrixXd::Identity(5, 5)) == x);
  CHECK(as_read(x.colwise().reverse()) == x.colwise().reverse());
}

TEST_CASE("Every form of a sparse matrix reads as the same samples") {
  const Eigen::MatrixXd x = whole_numbers();
  const SparseRowMatrix by_rows = x.sparseView();
  const Eigen::SparseMatrix<double> by_columns = by_rows;
  SparseRowMatrix uncompressed = by_rows;
  uncompressed.reserve(Eigen::VectorXi::Constant(7, 3));
  REQUIRE(!uncompressed.isCompressed());

  CHECK(as_read(by_rows) == x);
  CHECK(as_read(by_columns) == x);
  CHECK(as_read(uncompressed) == x);
  CHECK(as_read(uncompressed.middleRows(2, 3)) == x.middleRows(2, 3));
  CHECK(as_read(by_rows.middleRows(2, 3)) == x.middleRows(2, 3));
  CHECK(as_read(by_rows.rightCols(3)) == x.rightCols(3));
  CHECK(as_read(by_columns.bottomRows(3)) == x.bottomRows(3));
  CHECK(as_read(by_columns.transpose()) == x.transpose());
  CHECK(as_read(Eigen::SparseMatrix<float, Eigen::RowMajor, Index>(by_rows.cast<float>())) == x);
  CHECK(as_read(by_rows + by_rows) == 2 * x);
  CHECK(as_read(x.sparseView()) == x);
}

TEST_CASE("Shuffled sparse rows read as the same samples") {
  const Eigen::MatrixXd x = whole_numbers();
  const SparseRowMatrix by_rows = x.sparseView();
  const Eigen::SparseMatrix<double> by_columns = by_rows;
  const Eigen::PermutationMatrix<Eigen::Dynamic> shuffle(Eigen::VectorXi{{3, 1, 0, 6, 5, 2, 4}});

  CHECK(as_read(shuffle * by_rows) == shuffle * x);
  CHECK(as_read(shuffle * by_columns) == shuffle * x);
}

TEST_CASE("Part of an array of labels is predicted as an array") {
  STATIC_REQUIRE(
      std::same_as<detail::LabelsOf<decltype(Eigen::ArrayXi().head(0))>, Eigen::ArrayXi>);
}

TEST_CASE("Every form of a vector reads as one sample") {
  const Eigen::MatrixXd x = whole_numbers();
  const SparseRowMatrix by_rows = x.sparseView();
  const Eigen::SparseMatrix<double> by_columns = by_rows;
  const Eigen::Map<const SparseRowMatrix> map(7, 5, by_rows.nonZeros(), by_rows.outerIndexPtr(),
                                              by_rows.innerIndexPtr(), by_rows.valuePtr());
  SparseRowMatrix uncompressed = by_rows;
  uncompressed.reserve(Eigen::VectorXi::Constant(7, 3));
  for (Index i = 0; i < x.rows(); ++i) {
    const Eigen::MatrixXd row = x.row(i);
    CHECK(as_read_alone(x.row(i)) == row);
    CHECK(as_read_alone(x.row(i).transpose()) == row);
    CHECK(as_read_alone(x.row(i).cast<float>()) == row);
    CHECK(as_read_alone(by_rows.row(i)) == row);
    CHECK(as_read_alone(by_rows.row(i).transpose()) == row);
    CHECK(as_read_alone(by_columns.row(i)) == row);
    CHECK(as_read_alone(map.row(i)) == row);
    CHECK(as_read_alone(uncompressed.row(i)) == row);
    CHECK(as_read_alone(Eigen::SparseVector<double>(by_rows.row(i).transpose())) == row);
    CHECK(as_read_alone(Eigen::SparseVector<float>(by_rows.row(i).cast<float>())) == row);
  }
}

TEST_CASE("Views of a slice by seq read as the values that they stand for") {
  const Eigen::MatrixXd x = whole_numbers();
  const RowMajor by_rows = x;
  const auto even = Eigen::seq(0, 4, 2);
  const auto check = [&](const auto& source) {
    const Eigen::MatrixXd row{{x(1, 0), x(1, 2), x(1, 4)}};
    CHECK(as_read_alone(source(1, even)) == row);
    CHECK(as_read_alone(source(1, even).transpose()) == row);
    CHECK(as_read_alone(source(1, even).array()) == row);
    CHECK(as_read_alone(source(1, even).transpose().array().matrix()) == row);
    CHECK(as_read_alone(source.row(1)(even).transpose()) == row);
    CHECK(as_read(source(1, even).transpose()) == row.transpose());
    CHECK(as_read(source(1, even).array()) == row);
    CHECK(detail::to_vector<double>(source(1, even).transpose()) ==
          std::vector{row(0), row(1), row(2)});

    const Eigen::MatrixXd rows{{x(1, 0), x(1, 2), x(1, 4)}, {x(4, 0), x(4, 2), x(4, 4)}};
    CHECK(as_read(source(Eigen::seq(1, 4, 3), even).array()) == rows);
    CHECK(as_read(source(Eigen::seq(1, 4, 3), even).transpose()) == rows.transpose());
  };
  check(x);
  check(by_rows);
}

TEST_CASE("Matrices and plain views of them are read in place") {
  const Eigen::MatrixXd x = whole_numbers();
  const SparseRowMatrix sparse = x.sparseView();
  const auto start = [](const auto& view) { return detail::as_samples(view).row(0).doubles; };
  CHECK(start(x) == x.data());
  CHECK(start(x.block(1, 2, 3, 2).transpose().array()) == &x(1, 2));
  CHECK(start(x.col(1).tail(3)) == &x(4, 1));
  CHECK(start(Eigen::Ref<const Eigen::MatrixXd>(x)) == x.data());
  CHECK(start(sparse) == sparse.valuePtr());
  CHECK(start(sparse.topRows(3)) == sparse.valuePtr());
}

TEST_CASE("Parts of a sparse vector read as one sample") {
  const Eigen::MatrixXd x = whole_numbers();
  const SparseRowMatrix by_rows = x.sparseView();
  const Eigen::SparseMatrix<double> by_columns = by_rows;
  const Eigen::Map<const SparseRowMatrix> map(7, 5, by_rows.nonZeros(), by_rows.outerIndexPtr(),
                                              by_rows.innerIndexPtr(), by_rows.valuePtr());
  for (Index i = 0; i < x.rows(); ++i) {
    const auto check = [&](const auto& vector) {
      CHECK(as_read_alone(vector.head(3)) == x.row(i).head(3));
      CHECK(as_read_alone(vector.tail(2)) == x.row(i).tail(2));
      CHECK(as_read_alone(vector.segment(1, 3)) == x.row(i).segment(1, 3));
      CHECK(as_read_alone(vector.tail(4).transpose()) == x.row(i).tail(4));
      CHECK(as_read_alone(vector.transpose()) == x.row(i));
    };
    check(by_rows.row(i));
    check(by_columns.row(i));
    check(map.row(i));
    check(Eigen::SparseVector<double>(by_rows.row(i).transpose()));
  }
}

TEST_CASE("A column map numbers columns that are close or billions apart") {
  const int step = GENERATE(2, 20'000'000);
  std::vector<int> columns;
  for (int k = 99; k >= 0; --k) columns.push_back(k * step);
  const detail::ColumnMap map(columns);
  for (int slot = 0; slot < 100; ++slot) {
    CHECK(map.slot(columns[slot]) == slot);
    CHECK(map.slot(columns[slot] + 1) == detail::ColumnMap::absent);
  }
}

TEST_CASE("Equal labels of any type have equal text") {
  enum class Suit : char { Hearts = 3 };
  CHECK(label_text(3) == "3");
  CHECK(label_text(3.0F) == "3");
  CHECK(label_text(Suit::Hearts) == "3");
  CHECK(label_text(-0.0) == "0");
  CHECK(label_text(0.1) == "0.1");
  CHECK(label_text(true) == "1");
  CHECK(label_text("spam") == "spam");
}

}  // namespace
}  // namespace hinge::test
