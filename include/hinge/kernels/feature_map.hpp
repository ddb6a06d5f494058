#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/kernels/kernel.hpp"

namespace hinge {

/// K(x, z) = map(x) . map(z), for a callable that gives a dense or sparse Eigen vector.
template <std::copy_constructible Map>
class FeatureMap {
 public:
  static constexpr bool has_operators = true;

  explicit FeatureMap(Map map) : map_(std::move(map)) {}

  template <class Sample>
    requires FeatureVector<std::remove_cvref_t<std::invoke_result_t<const Map&, const Sample&>>>
  double operator()(const Sample& x, const Sample& z) const {
    return inner(image(x), image(z));
  }

  /// Maps each sample once for the block, and not once for each entry.
  template <std::copy_constructible Sample>
  void block(SampleList<Sample> rows, SampleList<Sample> columns, KernelBlock out) const {
    std::vector<decltype(image(*rows[0]))> images;
    images.reserve(rows.size());
    for (const Sample* row : rows) images.push_back(image(*row));
    for (Index j = 0; j < out.cols(); ++j) {
      const auto column = image(*columns[j]);
      for (Index i = 0; i < out.rows(); ++i) out(i, j) = inner(images[i], column);
    }
  }

 private:
  template <class Sample>
  auto image(const Sample& x) const {
    return map_(x).template cast<double>().eval();
  }

  template <FeatureVector Image>
  static double inner(const Image& a, const Image& b) {
    require(a.size() == b.size(),
            {"the feature map gives vectors of different sizes, ", a.size(), " and ", b.size()});
    return a.cwiseProduct(b).sum();
  }

  Map map_;
};

}  // namespace hinge
