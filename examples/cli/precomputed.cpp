#include "precomputed.hpp"

#include "text.hpp"

namespace hinge::cli {

SparseRowMatrix kernel_values(SparseRowMatrix x, Index count) {
  if (x.cols() > count + 1) {
    refuse("a row has {} kernel values, but there are {} training rows", x.cols() - 1, count);
  }
  x.conservativeResize(x.rows(), count + 1);
  return x.rightCols(count);
}

void keep_kernel_matrix(SparseRowMatrix& x) {
  for (Index row = 0; row < x.rows(); ++row) {
    const double serial = x.cols() > 0 ? x.coeff(row, 0) : 0;  // As LIBSVM's files have it.
    if (serial != 0 && serial != static_cast<double>(row + 1)) {
      refuse("row {} has the serial number {}; a precomputed kernel's rows must be in order",
             row + 1, serial);
    }
  }
  if (x.cols() <= x.rows()) {
    refuse("a precomputed kernel needs {0} values in each of its {0} rows, not {1}", x.rows(),
           x.cols() - 1);
  }
  x = kernel_values(x, x.rows());
}

}  // namespace hinge::cli
