#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "hinge/io/libsvm_data.hpp"
#include "programs.hpp"
#include "train_flags.hpp"

namespace svm {

/// A training file, as LIBSVM understands it.
struct TrainingSet : hinge::Dataset {
  explicit TrainingSet(const TrainFlags& flags)
      : TrainingSet(hinge::read_libsvm(flags.data_file, numbering), flags) {}

  /// The labels, in the order of their first rows, except that +1 comes before -1.
  std::vector<int> labels;
  /// A precomputed kernel's serial number for each row.
  std::vector<Index> serials;

 private:
  TrainingSet(hinge::Dataset&& data, const TrainFlags& flags) {
    x.swap(data.x);
    y.swap(data.y);
    if (flags.classifies()) list_labels(flags.data_file);
    if (flags.kernel.type == KernelType::Precomputed) select_kernel_values(flags.data_file);
  }

  void list_labels(const std::string& name) {
    std::set<double> seen;
    for (Index i = 0; i < y.size(); ++i) {
      if (!seen.insert(y[i]).second) continue;
      require(
          is_class_label(y[i]),
          {name, ", row ", i + 1, ": the label ", hinge::number_text(y[i]),
           " is not a whole number of 32 bits, as a class's must be; for regression, use -s 3"});
      labels.push_back(static_cast<int>(y[i]));
    }
    require(labels.size() > 1, {name, " has only one class, ", labels[0],
                                "; classification needs two, and -s 2 needs only one"});
    if (labels == std::vector{-1, 1}) labels = {1, -1};
  }

  /// K(row i, row j) is row i's value at row j's serial number, so the rows may be any selection
  /// from a larger matrix.
  void select_kernel_values(const std::string& name) {
    for (Index i = 0; i < x.rows(); ++i) {
      const double serial = x.cols() > 0 ? x.coeff(i, 0) : 0;
      require(serial >= 1 && serial < static_cast<double>(x.cols()) && serial == std::trunc(serial),
              {name, ", row ", i + 1, ": a precomputed kernel's row starts with 0:serial, a whole ",
               "number from 1 to the last index, which is ", x.cols() - 1});
      serials.push_back(static_cast<Index>(serial));
    }
    require(x.rows() * x.rows() <= std::min(hinge::max_entries, 64 * x.nonZeros() + (1 << 24)),
            {name, " has too few values for a kernel matrix of ", x.rows(), " rows"});
    decltype(x) square(x.rows(), x.rows());
    square.reserve(std::min(x.nonZeros(), x.rows() * x.rows()));
    for (Index i = 0; i < x.rows(); ++i) {
      square.startVec(i);
      // Where nothing is left out, which is usual, a value's place needs no search.
      const Index first = x.outerIndexPtr()[i];
      const bool whole = x.outerIndexPtr()[i + 1] - first == x.cols();
      for (Index j = 0; j < x.rows(); ++j) {
        const double value = whole ? x.valuePtr()[first + serials[j]] : x.coeff(i, serials[j]);
        if (value != 0) square.insertBack(i, j) = value;
      }
    }
    square.finalize();
    x.swap(square);
  }
};

}  // namespace svm
