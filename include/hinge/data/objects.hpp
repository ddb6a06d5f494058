#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "hinge/core/limits.hpp"
#include "hinge/data/eigen.hpp"
#include "hinge/data/labels.hpp"
#include "hinge/data/layout.hpp"
#include "hinge/data/validation.hpp"

// Samples as a user's kernel sees them: objects that own their data.
namespace hinge::detail {

template <class X>
concept ObjectRange = FeatureMatrix<X> ||(SizedRange<X> && !DenseMatrix<X> && !TextLabel<X>);

template <ObjectRange X>
auto object_of() {
  if constexpr (SparseExpression<X>) {
    return std::type_identity<Eigen::SparseVector<typename X::Scalar>>();
  } else if constexpr (DenseMatrix<X>) {
    return std::type_identity<Eigen::VectorX<typename X::Scalar>>();
  } else if constexpr (DenseMatrix<ElementOf<X>>) {
    // A Map would not own its data.
    return std::type_identity<typename ElementOf<X>::PlainObject>();
  } else {
    return std::type_identity<
        std::conditional_t<TextLabel<ElementOf<X>>, std::string, ElementOf<X>>>();
  }
}

/// An Eigen vector for each row of a matrix; a std::string for any text; else the range's element.
template <ObjectRange X>
using ObjectOf = typename decltype(object_of<X>())::type;

template <FeatureVector Vector>
std::vector<Vector> to_vectors(const Samples& x, Index width, Threads threads = 1) {
  constexpr Index fixed = Vector::SizeAtCompileTime;
  require(fixed == Eigen::Dynamic || fixed == width,
          {"x has ", width, " columns but the kernel takes vectors of ", fixed});
  std::vector<Vector> vectors(x.rows());
  x.for_each_row(threads, [&](Index i) {
    vectors[i].resize(width);
    vectors[i].setZero();
    x.row(i).for_each([&](Index column, double value) {
      if (value != 0) vectors[i].coeffRef(column) = static_cast<typename Vector::Scalar>(value);
    });
  });
  return vectors;
}

/// Vectors of one size, as the rows of a matrix.
template <FeatureVector Vector>
Samples stack(const std::vector<Vector>& vectors, int threads) {
  const Index width = vectors.front().size();
  if constexpr (DenseMatrix<Vector>) {
    return Samples::dense<double>(std::ssize(vectors), width, threads, [&](Index i, double* out) {
      std::copy_n(vectors[i].data(), width, out);
    });
  } else {
    SparseRows rows;
    for (const Vector& vector : vectors) {
      for (typename Vector::InnerIterator it(vector); it; ++it) rows.add(it.index(), it.value());
      rows.end_row();
    }
    return {std::move(rows), width};
  }
}

template <std::copy_constructible Object, SizedRange X>
std::vector<Object> to_objects(const X& x) {
  std::vector<Object> objects;
  objects.reserve(std::size(x));
  for (const auto& element : x) objects.emplace_back(element);
  return objects;
}

/// Eigen vectors of one size are features like a matrix's rows. Other samples have no columns.
template <std::copy_constructible Object>
Layout layout_of(const std::vector<Object>& samples) {
  if constexpr (FeatureVector<Object>) {
    const auto fits = [&](const Object& sample) { return sample.size() == samples[0].size(); };
    if (std::all_of(samples.begin(), samples.end(), fits)) {
      return {samples[0].size(), SparseExpression<Object>};
    }
  }
  return {};
}

template <ObjectRange X>
Index count_samples(const X& x) {
  Index rows = 0;
  if constexpr (FeatureMatrix<X>) {
    require(x.cols() <= max_feature_index + 1,
            {"x has over the limit of ", max_feature_index + 1, " columns"});
    rows = x.rows();
  } else {
    rows = static_cast<Index>(std::size(x));
  }
  require(rows <= max_rows, {"x has over the limit of ", max_rows, " rows"});
  return rows;
}

}  // namespace hinge::detail
