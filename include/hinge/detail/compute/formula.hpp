#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include "hinge/detail/compute/tiles.hpp"
#include "hinge/kernels/kernel.hpp"

namespace hinge::detail {

/// A kernel's loops in one precision.
template <Real T>
struct TileLoops {
  void (*direct)(const Tile<T>&);    ///< Dense points, term by term.
  void (*expanded)(const Tile<T>&);  ///< Dense points' overlaps. Null unless those are quicker.
  void (*sparse)(const Tile<T>&);    ///< Sparse points' overlaps in the frequent columns,
  void (*rare)(const RareColumns<T>&, Points<T>, T*, Index);  ///< and in the rare ones.
  void (*profile)(const void*, const Tile<T>&);
};

/// A SumKernel with its type erased. The type shows only inside a tile, so the code above this,
/// the solver included, is compiled once for all kernels.
///
/// A distance can be split as norm(x) + norm(z) + overlap_factor * overlap(x, z), in which only the
/// features that both rows have overlap. Any other sum is its own overlap.
class Formula {
 public:
  template <SumKernel K, class Sum = typename K::Sum>
  explicit Formula(const K& kernel)
      : traits(Sum::traits),
        is_product(std::same_as<Sum, DotProduct>),
        overlap_factor(std::same_as<Sum, SquaredDistance> ? -2 : 1),
        term([](double x, double z) { return Sum::term(x, z); }),
        norm([](const Row& row) {
          return row.sum([](double x) { return Sum::term(x, Sum::traits.is_distance ? 0 : x); });
        }),
        kernel_(std::make_shared<const K>(kernel)),
        loops_(loops_of<K, float>(), loops_of<K, double>()) {}

  SumTraits traits;
  bool is_product;
  double overlap_factor;
  double (*term)(double, double);
  double (*norm)(const Row&);  ///< A row's distance from the origin, or else its sum with itself.

  template <Real T>
  const TileLoops<T>& loops() const {
    return std::get<TileLoops<T>>(loops_);
  }

  template <Real T>
  void profile(const Tile<T>& tile) const {
    loops<T>().profile(kernel_.get(), tile);
  }

  /// Turns any number of sums into kernel values, in place, computing in precision T.
  template <Real T = double>
  void profile(std::span<double> sums) const {
    const Point<T> point{};
    for (Index first = 0; first < std::ssize(sums); first += panel_width<T>) {
      const Index count = std::min(panel_width<T>, std::ssize(sums) - first);
      std::array<T, panel_width<T>> padded{};

      for (Index k = 0; k < count; ++k) padded[k] = static_cast<T>(sums[first + k]);
      profile(Tile<T>{{&point, 1}, nullptr, 0, count, padded.data(), 0});
      std::copy_n(padded.data(), count, &sums[first]);
    }
  }

  /// out[r] = K(row(r), row(r)), for r below `count`.
  void self_values(Index count, FunctionRef<Row(Index)> row, double* out) const {
    for (Index r = 0; r < count; ++r) out[r] = traits.is_distance ? 0 : norm(row(r));
    profile(std::span(out, count));
  }

  /// The sum for one pair of rows, computed so that large terms do not cancel.
  double exact_sum(const Row& a, const Row& b) const {
    if (is_product) return exact_dot(a, b);
    double sum = 0;
    for_each_column(a, b, [&](double x, double z, Index) { sum += term(x, z); });
    return sum;
  }

 private:
  template <SumKernel K, Real T>
  static TileLoops<T> loops_of() {
    using Sum = typename K::Sum;
    constexpr bool is_squared = std::same_as<Sum, SquaredDistance>;
    using Shared =
        std::conditional_t<is_squared, DotProduct,
                           std::conditional_t<Sum::traits.is_distance, Overlap<Sum>, Sum>>;
    TileLoops<T> loops{sum_tile<Sum, false, T>, nullptr, sum_tile<Shared, true, T>,
                       sum_rare_columns<Shared, T>, profile_tile<K, T>};
    if constexpr (is_squared) loops.expanded = sum_tile<Shared, false, T>;
    return loops;
  }

  std::shared_ptr<const void> kernel_;
  std::tuple<TileLoops<float>, TileLoops<double>> loops_;
};

}  // namespace hinge::detail
