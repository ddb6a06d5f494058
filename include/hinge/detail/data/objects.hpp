#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/data/scaling.hpp"
#include "hinge/detail/data/eigen.hpp"

// Samples of a user's own type, to and from the library's Samples.
namespace hinge::detail {

template <SampleRange X>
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
template <SampleRange X>
using ObjectOf = typename decltype(object_of<X>())::type;

inline void check_width(const Samples& x, const Layout& layout) {
  if (layout.takes(x.cols(), x.is_sparse())) return;
  const char* hint = "";
  if (x.is_sparse() && x.cols() < layout.columns) {
    hint = "; if the last features are zero in every row, widen x with conservativeResize";
  } else if (layout.columns == 1 && x.rows() == 1) {
    hint = "; a vector is one sample, so pass several as a matrix of one column";
  }
  fail({"x has ", x.cols(), " columns but the model has ", layout.columns, " features", hint});
}

/// The sample that a row stands for. A vector gets `width` entries.
template <std::copy_constructible Object>
Object to_object(const Row& row, Index width) {
  if constexpr (FeatureVector<Object>) {
    if (row.object == nullptr) {
      constexpr Index fixed = Object::SizeAtCompileTime;
      require(fixed == Eigen::Dynamic || fixed == width,
              {"x has ", width, " columns but the kernel takes vectors of ", fixed});
      Object vector;
      vector.resize(width);
      vector.setZero();
      row.for_each([&](Index column, double value) {
        if (value != 0) vector.coeffRef(column) = static_cast<typename Object::Scalar>(value);
      });
      return vector;
    }
  }
  const auto* const object = std::any_cast<Object>(row.object);
  require(object != nullptr, {"the samples are not of the type that the kernel takes"});
  return *object;
}

template <std::copy_constructible Object>
std::vector<Object> to_objects(const Samples& x, Threads threads = 1) {
  std::vector<Object> objects;
  objects.reserve(x.rows());
  x.for_each_row(threads,
                 [&](Index i) { objects.push_back(to_object<Object>(x.row(i), x.cols())); });
  return objects;
}

/// A copy of a range's elements. If the layout has columns, they are vectors that must fit it, and
/// become the rows of a matrix.
template <std::copy_constructible Object, SizedRange X>
Samples copy_range(const X& x, const Layout& layout) {
  if constexpr (FeatureVector<Object>) {
    if (layout.columns > 0) {
      SparseRows rows;
      rows.from_floats = std::same_as<typename Object::Scalar, float>;
      Index width = layout.columns;
      for (const auto& vector : x) {
        with_one_sample(vector, [&](const Samples& sample) {
          check_width(sample, layout);
          sample.row(0).for_each([&](Index column, double value) { rows.add(column, value); });
          width = std::max(width, sample.cols());
        });
        rows.end_row();
      }
      return {std::move(rows), width};
    }
  }
  std::vector<std::any> objects;
  objects.reserve(std::size(x));
  for (const auto& element : x) objects.emplace_back(std::in_place_type<Object>, element);
  return Samples(std::move(objects));
}

template <SampleRange X>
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

/// Training samples, and the shape that new ones must have.
struct Features {
  Samples x;
  Layout layout;
};

/// Eigen vectors of one size count as the rows of a matrix. Other elements have no columns.
template <SampleRange X>
Features features_of(const X& x) {
  require(count_samples(x) > 0, {"x is empty: it has no rows"});
  if constexpr (FeatureMatrix<X>) {
    return {as_samples(x), {x.cols(), SparseExpression<X>}};
  } else {
    Layout layout;
    if constexpr (FeatureVector<ObjectOf<X>>) {
      const Index size = (*std::begin(x)).size();
      const auto fits = [&](const auto& vector) { return vector.size() == size; };
      if (std::all_of(std::begin(x), std::end(x), fits))
        layout = {size, SparseExpression<ObjectOf<X>>};
    }
    return {copy_range<ObjectOf<X>>(x, layout), layout};
  }
}

}  // namespace hinge::detail
