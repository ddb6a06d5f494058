#pragma once

#include <concepts>
#include <filesystem>
#include <fstream>
#include <istream>
#include <new>
#include <optional>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hinge/detail/io/model_stream.hpp"
#include "hinge/io/files.hpp"

// hinge's own model files. docs/formats.md gives the format.
namespace hinge {

/// A model whose samples are vectors, typed or not.
template <class M>
concept SavableModel = std::convertible_to<const M&, AnyModel> && M::Types::takes_vectors;

/// A kernel that is passed to load_model, as against a stream's name or a number of threads.
template <class K>
concept GivenKernel = KernelPart<K> && !TextLabel<K>;

/// Writes a model to a stream, which should be in binary mode. An AnyModel keeps its metadata.
void save_model(std::ostream& stream, const SavableModel auto& model) {
  detail::write_model(stream, model);
  require(!stream.flush().fail(), {"cannot save the model: the stream has failed"});
}

/// Replaces the file atomically: if anything fails, the old one is left whole.
void save_model(const std::filesystem::path& path, const SavableModel auto& model) {
  write_atomically(path, [&](std::ostream& stream) { detail::write_model(stream, model); });
}

/// The same, to a path or a stream, with names for the features and the label.
void save_model(auto&& destination, const SavableModel auto& model, Metadata metadata) {
  save_model(destination, AnyModel(model, std::move(metadata)));
}

/// Reads one model, and leaves the stream just past it. Messages call the stream `name`. A model of
/// a user's kernel needs that kernel again, and refuses one that gives other values.
template <SavableModel M = AnyModel, GivenKernel K>
std::remove_const_t<M> load_model(std::istream& stream, const K& kernel,
                                  std::string_view name = "the model", int threads = 0) try {
  if constexpr (std::same_as<K, std::nullopt_t>) {
    return detail::read_model(stream, nullptr, threads).template as<M>();
  } else {
    using Sample = typename decltype(detail::sample_type_for<M, std::decay_t<K>>())::type;
    const detail::ErasedKernel erased = detail::erase_kernel<Sample, std::decay_t<K>>(kernel);
    return detail::read_model(stream, &erased, threads).template as<M>();
  }
} catch (const Error& error) {
  fail({"cannot load ", name, ": ", error.what()});
} catch (const std::ios_base::failure& failure) {
  fail({"cannot load ", name, ": ", failure.code().message()});
} catch (const std::bad_alloc&) {
  fail({"cannot load ", name, ": there is not enough memory"});
}

template <SavableModel M = AnyModel, GivenKernel K>
std::remove_const_t<M> load_model(const std::filesystem::path& path, const K& kernel,
                                  int threads = 0) {
  std::ifstream file = open_for_reading(path);
  auto model = load_model<M>(file, kernel, path.string(), threads);
  require(file.peek() == std::ifstream::traits_type::eof(),
          {"cannot load ", path.string(), ": more bytes follow the model"});
  return model;
}

/// These two read a model of built-in kernels.
template <SavableModel M = AnyModel>
std::remove_const_t<M> load_model(std::istream& stream, std::string_view name = "the model",
                                  int threads = 0) {
  return load_model<M>(stream, std::nullopt, name, threads);
}

template <SavableModel M = AnyModel>
std::remove_const_t<M> load_model(const std::filesystem::path& path, int threads = 0) {
  return load_model<M>(path, std::nullopt, threads);
}

}  // namespace hinge
