#pragma once

#include <concepts>
#include <filesystem>
#include <istream>
#include <memory>
#include <new>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/io/any_model.hpp"
#include "hinge/io/atomic_file.hpp"
#include "hinge/io/envelope.hpp"
#include "hinge/io/model_checks.hpp"
#include "hinge/io/stored_model.hpp"
#include "hinge/io/text_blocks.hpp"
#include "hinge/io/version_1.hpp"

// hinge's own model files; docs/formats.md gives the format. Reading and writing are templates, so
// that a program compiles them only if it uses them.
namespace hinge {

/// A model of a built-in kernel, typed or not.
template <class M>
concept FileModel = SavableModel<M> || std::same_as<std::remove_const_t<M>, AnyModel>;

namespace detail {

inline void check_readout(const Readout& readout, const Recipe& recipe,
                          const std::vector<Machine>& machines) {
  const Index classes = std::ssize(readout.classes);
  require(
      readout.kind == ModelKind::Classifier ? classes >= 2 && classes <= max_classes : classes == 0,
      {"a ", to_string(readout.kind), " cannot have ", classes, " classes"});
  check_labels(readout.classes, readout.label_type);
  check_sides(machines, classes, recipe.multiclass);
  require(readout.sigmoids.empty() || (classes > 0 && readout.sigmoids.size() == machines.size()),
          {"the sigmoids do not match the machines"});
  for (const auto& [a, b] : readout.sigmoids) {
    require(is_finite(a) && is_finite(b), {"a sigmoid is not finite"});
  }
}

template <std::same_as<ByteWriter> Writer = ByteWriter>
void write_model(std::ostream& stream, const AnyModel& model) {
  // Better an error now, while the model is still in memory, than a file that will not load.
  check_readout(model.readout(), model.recipe(), model.machines());
  check_machines(model.machines(), model.kernel(), model.layout(), model.expansion()->support());
  const StoredSupport support = store_support(model.expansion()->support());
  Writer writer;
  writer(model.readout(), model.metadata(), model.recipe(), model.kernel(), model.layout(),
         model.scaling().columns(), model.scaling().keeps_others(), model.machines(), support);
  write_envelope(stream, writer.bytes(), support.dense.bytes);
}

template <std::same_as<ByteReader> Reader = ByteReader>
AnyModel read_model(Envelope file, int threads) try {
  StoredModel parts;
  auto& [readout, metadata, recipe, kernel, layout, scales, keeps_others, machines, stored] = parts;
  Reader reader(file.description.bytes);
  if (file.version == 1) {
    parts = read_version_1(reader);
  } else {
    reader(readout, metadata, recipe, kernel, layout, scales, keeps_others, machines, stored);
  }
  stored.dense = std::move(file.dense_values);
  file = {};

  Scaling scaling(std::move(scales), keeps_others);
  Samples support = restore_support(std::move(stored), threads);
  check_readout(readout, recipe, machines);
  check_machines(machines, kernel, layout, support);
  const auto expansion = std::make_shared<const VectorExpansion>(
      std::move(machines), kernel, std::move(support), layout, std::move(scaling), threads);
  return {Model<>(expansion, recipe), std::move(readout), std::move(metadata)};
} catch (const Error& error) {
  fail({"its contents are invalid: ", error.what()});
}

}  // namespace detail

/// Writes a model to a stream, which should be in binary mode. An AnyModel keeps its metadata.
void save_model(std::ostream& stream, const FileModel auto& model) {
  detail::write_model(stream, model);
  detail::require(!stream.flush().fail(), {"cannot save the model: the stream has failed"});
}

/// Replaces the file atomically: if anything fails, the old one is left whole.
void save_model(const std::filesystem::path& path, const FileModel auto& model) {
  detail::write_atomically(path, [&](std::ostream& stream) { detail::write_model(stream, model); });
}

/// The same, to a path or a stream, with names for the features and the label.
void save_model(auto&& destination, const FileModel auto& model, Metadata metadata) {
  save_model(destination, AnyModel(model, std::move(metadata)));
}

/// Reads one model, and leaves the stream just past it. Messages call the stream `name`.
template <FileModel M = AnyModel>
std::remove_const_t<M> load_model(std::istream& stream, std::string_view name = "the model",
                                  int threads = 0) try {
  detail::require(!stream.fail(), {"the stream is not open, or has failed"});
  AnyModel model = detail::read_model(detail::read_envelope(*stream.rdbuf()), threads);
  if constexpr (std::same_as<std::remove_const_t<M>, AnyModel>) {
    return model;
  } else {
    return model.as<M>();
  }
} catch (const Error& error) {
  detail::fail({"cannot load ", name, ": ", error.what()});
} catch (const std::ios_base::failure& failure) {
  detail::fail({"cannot load ", name, ": ", failure.code().message()});
} catch (const std::bad_alloc&) {
  detail::fail({"cannot load ", name, ": there is not enough memory"});
}

template <FileModel M = AnyModel>
std::remove_const_t<M> load_model(const std::filesystem::path& path, int threads = 0) {
  std::ifstream file = detail::open_for_reading(path);
  auto model = load_model<M>(file, path.string(), threads);
  detail::require(file.peek() == std::ifstream::traits_type::eof(),
                  {"cannot load ", path.string(), ": more bytes follow the model"});
  return model;
}

}  // namespace hinge
