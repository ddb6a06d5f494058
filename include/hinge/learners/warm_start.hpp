#pragma once

#include <algorithm>
#include <any>
#include <cmath>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "hinge/core/scratch.hpp"
#include "hinge/data/objects.hpp"
#include "hinge/kernels/custom.hpp"
#include "hinge/models/vector_expansion.hpp"

namespace hinge {

/// An earlier model to start from. Its training rows must be the first rows of the new data. It
/// changes how soon the optimum is reached, and never what the optimum is.
struct WarmStart {
  WarmStart() = default;

  template <class M>
  requires requires(const M& model) { model.expansion()->machines(); }
  WarmStart(const M& model)  // NOLINT(google-explicit-constructor): it is written as the model.
      : expansion(model.expansion()), layout(model.layout()), scaling(model.scaling()) {
    if constexpr (requires { model.classes(); }) {
      for (const auto& label : model.classes()) classes.push_back(label_text(label));
    }
    const auto& support = model.expansion()->support();
    if constexpr (M::is_builtin) {
      vectors = support;
      precomputed = model.kernel().type == KernelType::Precomputed;
    } else {
      objects = &support;
      if constexpr (FeatureVector<ElementOf<std::remove_cvref_t<decltype(support)>>>) {
        if (layout.columns > 0 && !support.empty()) vectors = detail::stack(support, 1);
      }
    }
  }

  std::shared_ptr<const detail::Expansion> expansion;
  std::vector<std::string> classes;

  // The support vectors, by which the model's rows are recognised.
  Layout layout;
  Scaling scaling;
  detail::Samples vectors;  ///< As scaled rows, if the model's samples were vectors of one size.
  std::any objects;         ///< As a pointer to the std::vector that a user's kernel reads.
  bool precomputed = false;
};

namespace detail {

/// A warm start only says where solving begins. Given new rows alone, it would look like further
/// training, and yet forget the old ones. same(j, row) compares support vector j with a row of x.
inline void require_own_rows(const WarmStart& warm, Index rows, Threads threads,
                             FunctionRef<bool(Index, Index)> same) {
  const std::vector<Machine>& machines = warm.expansion->machines();
  require(machines.empty() || !machines[0].passes,
          {"warm_start is a perceptron, which has no multipliers to start from"});
  const std::vector<Index>& support = warm.expansion->support_rows();
  for (Index j = 0; j < std::ssize(support); ++j) {
    if (j % 64 == 0) threads.check_deadline();
    if (support[j] < rows && (warm.precomputed || same(j, support[j]))) continue;
    fail({"warm_start was trained on other rows: its row ", support[j], " is not row ", support[j],
          " of x. x must hold all of that model's training rows first, and then any new ones"});
  }
}

/// Whether a scaled row is a support vector, but for the rounding of either to single precision.
/// Features that have been added since do not count.
inline bool is_same_row(const Row& given, const Row& kept, const WarmStart& warm) {
  const Index width = warm.layout.columns;
  for (Index j = 0, k = 0; j < given.size || k < kept.size;) {
    const Index left = j < given.size ? given.column(j) : width;
    const Index right = k < kept.size ? kept.column(k) : width;
    const Index column = std::min(left, right);
    if (column >= width) break;
    const double a = left == column ? given[j++] : 0;
    const double b = right == column ? kept[k++] : 0;
    // The raw value was rounded, and the scaling's offset is a part of its size.
    if (a != b && std::abs(a - b) > 2e-7 * (std::abs(b) + std::abs(warm.scaling(column, 0))))
      return false;
  }
  return true;
}

/// Rows of kernel values cannot be recognised, so only their number is checked.
inline void check_warm_start(const WarmStart& warm, const Samples& x, bool precomputed,
                             Threads threads) {
  if (!warm.expansion) return;
  require_own_rows(warm, x.rows(), threads, [&](Index j, Index i) {
    if (precomputed || warm.vectors.rows() == 0) return precomputed;
    Scratch<double> values(warm.scaling.room_for(x.row(i)));
    Scratch<int> columns(warm.scaling.room_for(x.row(i)));
    const Row scaled = warm.scaling.apply(x.row(i), values.data(), columns.data());
    return is_same_row(scaled, warm.vectors.row(j), warm);
  });
}

/// Samples need no ==: two are the same to a kernel if it puts no distance between them.
template <std::copy_constructible Sample, KernelOn<Sample> Kernel>
void check_warm_start(const WarmStart& warm, const std::vector<Sample>& x, const Kernel& kernel,
                      Threads threads) {
  if (!warm.expansion) return;
  if constexpr (FeatureVector<Sample>) {
    if (layout_of(x).columns > 0) return check_warm_start(warm, stack(x, 1), false, threads);
  }
  const auto* const kept = std::any_cast<const std::vector<Sample>*>(&warm.objects);
  require_own_rows(warm, std::ssize(x), threads, [&](Index j, Index i) {
    if (kept == nullptr) return false;
    const auto value = [&](const Sample& a, const Sample& b) {
      return static_cast<double>(kernel(a, b));
    };
    const Sample& old = (**kept)[j];
    const double selves = value(old, old) + value(x[i], x[i]);
    return std::abs(selves - 2 * value(old, x[i])) <= 1e-9 * std::abs(selves);
  });
}

}  // namespace detail
}  // namespace hinge
