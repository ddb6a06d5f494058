#include "hinge/detail/data/duplicates.hpp"

#include <vector>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace hinge::test {

TEST_CASE("Each row is matched with the first that equals it") {
  Eigen::MatrixXd x(6, 3);
  x << 1, 0, 2,    //
      0, 1, 2,     //
      1, -0.0, 2,  //
      0, 0, 0,     //
      0, 1, 2,     //
      0, 0, 0;
  const std::vector<int> expected{0, 1, 0, 3, 1, 3};
  CHECK(detail::first_copies(detail::as_samples(x), 1) == expected);

  SparseRowMatrix sparse = x.sparseView();
  sparse.coeffRef(4, 0) = 0;  // A stored zero is still a zero.
  CHECK(detail::first_copies(detail::as_samples(sparse), 1) == expected);

  const std::vector<double> weights{0, 1, 1, 1, 1, 1};
  CHECK(detail::first_copies(detail::as_samples(x).weighted(weights), 1) ==
        std::vector<int>{0, 1, 2, 3, 1, 3});
}

TEST_CASE("Rows that differ in their last bit are not copies") {
  Eigen::MatrixXd x = Eigen::MatrixXd::Ones(2, 4);
  x(1, 3) += 0x1p-52;
  CHECK(detail::first_copies(detail::as_samples(x), 1).empty());
}

}  // namespace hinge::test
