#pragma once

#include <cmath>
#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <ostream>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/detail/data/fit_scaling.hpp"
#include "hinge/detail/io/model_checks.hpp"
#include "hinge/detail/io/version_1.hpp"

// Whole models to and from bytes. docs/formats.md gives the format.
namespace hinge::detail {

/// A user's kernel is code, so a file holds a fingerprint of it: pairs of a sum of its values and
/// the sum of their sizes. A few support vectors each give one pair for their own value, and one
/// for all the others, randomly weighted. Each part of a combination is taken alone, so that no
/// large value hides a small one.
template <Deferred = void>
std::vector<double> fingerprint(const ErasedKernel& kernel, const Samples& support) {
  std::vector<double> sums;
  for (const ErasedKernel& part : kernel.parts) {
    for (const double sum : fingerprint(part, support)) sums.push_back(sum);
  }
  if (kernel.type() != KernelType::Custom) return sums;
  constexpr Index most_probes = 16;
  const Index size = support.rows();
  const Index step = ceil_div(size, most_probes);
  const std::vector<Index> all = all_indices(size);
  std::vector<Row> probes;
  for (Index j = 0; j < size; j += step) probes.push_back(support.row(j));
  sums.resize(4 * probes.size());
  const auto matrix = kernel.matrix(support, 1);
  Random random(1);
  parallel_chunks(size, max_packed, 1, [&](Index first, Index count) {
    const auto columns = matrix->columns(Indices(all).subspan(first, count), once_in_double(1));
    Buffer<double> block(std::ssize(probes) * columns->stride());
    columns->fill({{}, probes, support.cols()}, block.data());
    for (Index j = 0; j < count; ++j) {
      const double weight = 1 + random.uniform();
      for (Index p = 0; p < std::ssize(probes); ++p) {
        double* const pair = &sums[4 * p + (first + j == p * step ? 0 : 2)];
        pair[0] += weight * block[p * columns->stride() + j];
        pair[1] += weight * std::abs(block[p * columns->stride() + j]);
      }
    }
  });
  return sums;
}

/// The slack allows for a kernel that computes in single precision, under another compiler.
inline bool same_fingerprint(const std::vector<double>& a, const std::vector<double>& b) {
  bool same = a.size() == b.size();
  for (std::size_t k = 0; same && k < a.size(); ++k)
    same = is_finite(a[k]) && std::abs(a[k] - b[k]) <= 1e-5 * b[k | 1U];
  return same;
}

template <Deferred = void>
void write_model(std::ostream& stream, const AnyModel& model) {
  const Expansion& expansion = *model.expansion();
  require(!expansion.support().holds_objects(),
          {"only a model whose samples are vectors of one size can be saved"});
  // Better an error now, while the model is still in memory, than a file that will not load.
  check_readout(model.readout(), model.recipe(), expansion.table());
  check_machines(expansion.table(), model.kernel(), model.layout(), expansion.support());
  const StoredSupport support = store_support(expansion.support());
  const std::vector<double> print = fingerprint(expansion.kernel(), expansion.support());
  const auto describe = [&](FunctionRef<void(std::string_view)> sink) {
    ByteWriter writer(sink);
    writer(model.readout(), model.metadata(), model.recipe(), model.kernel(), model.layout(),
           model.scaling().columns(), model.scaling().keeps_others(), expansion.table(), support);
    if (model.kernel().is_custom()) writer(print);
    sink(writer.bytes());
  };
  write_envelope(stream, describe, support.dense.bytes);
}

/// A loaded model's kernel: the file's, or the caller's with its unset gammas from the file.
template <Deferred = void>
ErasedKernel kernel_for(const BuiltinKernel& stored, const ErasedKernel* given) {
  if (given == nullptr) {
    require(!stored.is_custom(),
            {"it has a user's kernel, which is code; pass that kernel to load_model"});
    ErasedKernel kernel = erase_builtin(stored);
    require(!kernel.traits.lacks_gamma, {"its contents are invalid: the kernel has no gamma"});
    return kernel;
  }
  ErasedKernel kernel = *given;
  kernel.fill_gammas(stored,
                     [](auto&, const BuiltinKernel& leaf) { return leaf.gamma.value_or(1); });
  // A file may also hold parameters that its kernel does not use, so those are dropped first.
  require(kernel.description == (stored.is_custom() ? stored : erase_builtin(stored).description),
          {"it was trained with another kernel than the one given"});
  return kernel;
}

/// Reads and checks all parts but the kernel's code.
template <Deferred = void>
std::pair<StoredModel, Samples> read_parts(Envelope file, int threads) {
  StoredModel parts;
  auto& [readout, metadata, recipe, kernel, layout, scales, keeps_others, machines, stored, print] =
      parts;
  // Damage explains any fault in the contents, so the blocks are checked before one is reported.
  std::optional<std::string> fault;
  try {
    ByteReader reader([&](std::uint64_t count) { return file.description.take(count); });
    if (file.version == 1) {
      parts = read_version_1(reader);
    } else {
      reader(readout, metadata, recipe, kernel, layout, scales, keeps_others, machines, stored);
      if (kernel.is_custom()) reader(print);
    }
  } catch (const Error& error) {
    fault = error.what();
  }
  file.description.finish();
  stored.dense = file.dense_values.whole();
  try {
    if (fault) fail({*fault});
    Samples support = restore_support(std::move(stored), threads);
    check_readout(readout, recipe, machines);
    check_machines(machines, kernel, layout, support);
    metadata.check(layout);
    static_cast<void>(Scaling(scales, keeps_others));
    return {std::move(parts), std::move(support)};
  } catch (const Error& error) {
    fail({"its contents are invalid: ", error.what()});
  }
}

/// `given` is the caller's kernel, or null.
template <Deferred = void>
AnyModel read_model(std::istream& stream, const ErasedKernel* given, int threads) {
  require(!stream.fail(), {"the stream is not open, or has failed"});
  auto [parts, support] = read_parts(read_envelope(*stream.rdbuf()), threads);
  ErasedKernel kernel = kernel_for(parts.kernel, given);
  Scaling scaling(std::move(parts.scales), parts.keeps_others,
                  clamps(parts.recipe.scaling, kernel.traits.non_negative));
  require(same_fingerprint(fingerprint(kernel, support), parts.fingerprint),
          {"it was trained with another kernel than the one given: their values differ"});
  const auto expansion = std::make_shared<const Expansion>(
      std::move(parts.machines), std::move(kernel), std::move(support), parts.layout,
      std::move(scaling), threads);
  return {Model<>(expansion, parts.recipe), std::move(parts.readout), std::move(parts.metadata)};
}

template <class Result, class Sample, class Other>
auto parameter_of(const std::function<Result(Sample, Other)>&) -> std::remove_cvref_t<Sample>;

/// The type of vector to call a kernel with: the model's, or its own parameters', or VectorXd.
template <class M, class K>
auto sample_type_for() {
  if constexpr (!M::Types::is_builtin) {
    return std::type_identity<typename M::Types::Sample>();
  } else if constexpr (requires(K kernel) { parameter_of(std::function(kernel)); }) {
    using Sample = decltype(parameter_of(std::function(std::declval<K>())));
    return std::type_identity<ObjectOf<Sample>>();
  } else {
    return std::type_identity<Eigen::VectorXd>();
  }
}

}  // namespace hinge::detail
