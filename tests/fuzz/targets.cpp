// libFuzzer targets for each parser, in one program so that the library is compiled once. The
// variable HINGE_FUZZ picks one. A hinge::Error is a proper end; anything else is a finding.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>

#include "hinge/io/c_header.hpp"
#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/libsvm_model_reader.hpp"
#include "hinge/io/libsvm_ranges.hpp"
#include "hinge/io/model_file.hpp"

namespace hinge {
namespace {

void must_hold(bool condition) {
  if (!condition) std::abort();
}

/// Runs one step, so that its refusal does not keep the input from later ones.
void attempt(const std::invocable auto& step) {
  try {
    step();
  } catch (const Error&) {
    return;
  }
}

/// A path to a file in memory, valid until the next call.
std::string as_file(const std::string& bytes) {
  static const int file = memfd_create("input", 0);
  must_hold(ftruncate(file, 0) == 0 &&
            pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/dev/fd/" + std::to_string(file);
}

/// An empty row, and rows that reach both ends of the width.
SparseRowMatrix probes(Index columns) {
  detail::SparseRows rows;
  rows.end_row();
  for (const double value : {0.5, -1e6}) {
    for (Index j = 0; j < std::min<Index>(columns - 1, 6); ++j) rows.add(j, value);
    if (columns > 0) rows.add(columns - 1, value);
    rows.end_row();
  }
  return detail::to_sparse({std::move(rows), columns});
}

void use(const AnyModel& model) {
  const Layout& layout = model.layout();
  attempt([&] { model.predict(probes(layout.columns)); });
  if (layout.columns < 1000) {
    attempt([&] { model.predict(Eigen::VectorXd::Ones(layout.features()).eval()); });
  }
  attempt([&] { model.sparse_weights(); });
  attempt([&] { model.as<Classifier<std::vector<int>>>(); });
  std::ostringstream header;
  attempt([&] { write_c_header(header, model); });
}

/// Whatever can be saved must load, and save again to the same bytes.
void check_round_trip(const AnyModel& model) {
  std::stringstream first;
  save_model(first, model);
  std::ostringstream second;
  attempt([&] { save_model(second, load_model(first)); });
  must_hold(first.str() == second.str());
}

void fuzz_data(const std::string& bytes) {
  Machine machine;
  machine.rows = {0, 1, 2};
  machine.coefficients = {1, -2, 1};
  static const Regressor<> model(
      std::make_shared<const detail::Expansion>(
          std::vector{machine}, detail::erase_builtin(Rbf{0.5}),
          detail::as_samples(probes(8)).select(detail::all_indices(3)), Layout{8, true}, Scaling()),
      Recipe());
  Index rows = 0;
  attempt([&] {
    std::istringstream stream(bytes);
    const auto predict = [&](const Dataset& batch) { rows += model.predict(batch.x).size(); };
    read_libsvm_batches(stream, "input", predict, LabelColumn::Optional, FirstIndex::Zero);
  });
  std::istringstream stream(bytes);
  const Dataset data = read_libsvm(stream, "input", FirstIndex::Zero);
  must_hold(model.predict(data.x).size() == data.y.size() && rows == data.y.size());
  std::istringstream again(bytes);
  must_hold(read_libsvm(again).x.cols() == std::max<Index>(data.x.cols() - 1, 0));
}

void fuzz_libsvm_model(const std::string& bytes) {
  const LibsvmModel file = read_libsvm_model(as_file(bytes));
  const AnyModel model = file.classifies()  ? AnyModel(file.classifier())
                         : file.regresses() ? AnyModel(file.regressor())
                                            : AnyModel(file.novelty_detector());
  use(model);
  check_round_trip(model);
}

void fuzz_ranges(const std::string& bytes) {
  const Scaling scaling = read_libsvm_ranges(as_file(bytes)).scaling();
  std::vector<Machine> machines(1);
  machines[0].weight_columns = {1, 2};
  machines[0].weights = {1, -1};
  use(Regressor<>(
      std::make_shared<const detail::Expansion>(machines, detail::erase_builtin(Linear{}),
                                                detail::Samples(), Layout{8, true}, scaling),
      Recipe()));
}

/// Once as it is, and once under correct checksums, so that changes reach the model's contents.
void fuzz_model(const std::string& bytes) {
  std::istringstream raw(bytes);
  attempt([&] { load_model(raw); });
  if (bytes.size() < detail::model_header_size) return;
  const std::string_view body = std::string_view(bytes).substr(detail::model_header_size);
  std::size_t dense_size = 0;
  std::memcpy(&dense_size, &bytes[32], sizeof dense_size);
  const std::size_t split = body.size() - std::min(body.size(), dense_size);
  std::stringstream sealed;
  const std::uint64_t version = bytes[8] == 1 ? 1 : detail::model_version;
  detail::write_envelope(
      sealed, [&](const auto& sink) { sink(body.substr(0, split)); }, body.substr(split), version);
  const AnyModel model = load_model(sealed);
  use(model);
  check_round_trip(model);
}

auto chosen_target() {
  const std::map<std::string, void (*)(const std::string&)> targets{
      {"data", fuzz_data},
      {"libsvm_model", fuzz_libsvm_model},
      {"ranges", fuzz_ranges},
      {"model", fuzz_model}};
  const char* const name = std::getenv("HINGE_FUZZ");
  if (name != nullptr && targets.contains(name)) return targets.at(name);
  std::cerr << "set HINGE_FUZZ to data, libsvm_model, ranges or model\n";
  std::_Exit(2);
}

}  // namespace
}  // namespace hinge

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = hinge::chosen_target();
  hinge::attempt([&] { target({data, data + size}); });
  return 0;
}
