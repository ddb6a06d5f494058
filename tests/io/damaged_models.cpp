#include <functional>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "io/sample_models.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

/// A model's parts, to be changed at will and then written under correct checksums.
struct ModelParts {
  explicit ModelParts(const AnyModel& model)
      : readout(model.readout()),
        metadata(model.metadata()),
        recipe(model.recipe()),
        kernel(model.kernel()),
        layout(model.layout()),
        scales(model.scaling().columns()),
        machines(model.machines()),
        support(detail::store_support(model.expansion()->support())) {
    // Training stores nearly full rows densely, but a file may hold them either way.
    if (layout.sparse)
      support = detail::store_support(detail::as_samples(model.sparse_support_vectors()));
  }

  std::string description() const {
    detail::ByteWriter writer;
    writer(readout, metadata, recipe, kernel, layout, scales, true, machines, support);
    return writer.bytes();
  }

  std::string sealed(const std::string& bytes) const {
    std::ostringstream stream;
    detail::write_envelope(stream, [&](const auto& sink) { sink(bytes); }, support.dense.bytes);
    return stream.str();
  }

  Readout readout;
  Metadata metadata;
  Recipe recipe;
  BuiltinKernel kernel;
  Layout layout;
  std::vector<ColumnScale> scales;
  std::vector<Machine> machines;
  detail::StoredSupport support;
};

/// Sets one of the header's six words, and mends the header's checksum.
std::string with_header_word(std::string file, int word, std::uint64_t value) {
  std::memcpy(&file[8 + 8 * word], &value, 8);
  const std::uint64_t sum = detail::checksum(file.substr(8, 40));
  std::memcpy(&file[48], &sum, 8);
  return file;
}

TEST_CASE("A model cut short at any byte, or with any byte changed, is refused") {
  const std::string file = saved_bytes(sample_model("float-vectors"));
  for (std::size_t at = 1; at < file.size(); ++at) {
    REQUIRE_THROWS_WITH(from_bytes(file.substr(0, at)), ContainsSubstring("it is truncated"));
    std::string changed = file;
    changed[at] ^= 1;
    if (at < 8) {
      REQUIRE_THROWS_AS(from_bytes(changed), Error);
    } else {
      REQUIRE_THROWS_WITH(from_bytes(changed), ContainsSubstring("it is corrupt"));
    }
  }
}

TEST_CASE("A file that is not a whole model of this version is named for what it is") {
  const TemporaryFolder folder;
  const std::string file = saved_bytes(sample_model("text-labels"));
  const auto load = [&](const std::string& bytes) { load_model(folder.write("m.hinge", bytes)); };
  CHECK_THROWS_WITH(load(""), ContainsSubstring("m.hinge: it is empty"));
  CHECK_THROWS_WITH(load("svm_type c_svc\nkernel_type rbf\n"), ContainsSubstring("LIBSVM model"));
  CHECK_THROWS_WITH(load("1 1:2 2:3\n"), ContainsSubstring("not a hinge model"));
  CHECK_THROWS_WITH(load("\x1f\x8b\x08"), ContainsSubstring("compressed"));
  CHECK_THROWS_WITH(load(std::string(file).erase(6, 1)), ContainsSubstring("as text"));
  CHECK_THROWS_WITH(load("\xef\xbf\xbd" + file.substr(1)), ContainsSubstring("as text"));
  CHECK_THROWS_WITH(load(file + file), ContainsSubstring("more bytes follow"));
  CHECK_THROWS_WITH(load(with_header_word(file, 0, 3)), ContainsSubstring("format version 3"));
  CHECK_THROWS_WITH(load(with_header_word(file, 1, ~0ULL)), ContainsSubstring("truncated"));
  CHECK_THROWS_WITH(load(with_header_word(file, 3, 1ULL << 40U)), ContainsSubstring("truncated"));
  CHECK_THROWS_WITH(load_model(folder / "absent"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(load_model(folder.path()), ContainsSubstring("directory"));
}

TEST_CASE("Contents that contradict each other are refused despite their checksums") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  using P = ModelParts;
  const auto refuses = [](const char* name, const char* cause, void (*change)(P&)) {
    P parts(sample_model(name));
    change(parts);
    CHECK_THROWS_WITH(from_bytes(parts.sealed(parts.description())), ContainsSubstring(cause));
  };
  refuses("text-labels", "1 classes", [](P& p) { p.readout.classes.resize(1); });
  refuses("text-labels", "needs 6", [](P& p) { p.readout.classes.emplace_back("z"); });
  refuses("text-labels", "ascend", [](P& p) { p.readout.classes[1] = p.readout.classes[0]; });
  refuses("text-labels", "label 1", [](P& p) { p.readout.label_type = LabelType::Integer; });
  refuses("text-labels", "3 classes", [](P& p) { p.readout.kind = ModelKind::Regressor; });
  refuses("text-labels", "wrong classes", [](P& p) { p.machines[2].positive = 7; });
  refuses("text-labels", "gamma", [](P& p) { p.kernel.gamma.reset(); });
  refuses("text-labels", "gamma", [](P& p) { p.kernel.gamma = -1; });
  refuses("text-labels", "-1 columns", [](P& p) { p.layout.columns = -1; });
  refuses("text-labels", "ascend", [](P& p) { p.scales[1].column = 0; });
  refuses("text-labels", "3 names", [](P& p) { p.metadata.feature_names.pop_back(); });
  refuses("text-labels", "colour", [](P& p) { p.metadata.text_columns[0].first_feature = 3; });
  refuses("text-labels", "shape", [](P& p) { p.support.columns = 2'000'000'000; });
  refuses("one-class", "needs 1", [](P& p) { p.machines.clear(); });
  refuses("one-class", "rows", [](P& p) { p.machines[0].rows[0] = -1; });
  refuses("one-class", "rows", [](P& p) { p.machines[0].rows.back() = Index{1} << 40U; });
  refuses("one-class", "rows", [](P& p) { p.machines[0].coefficients.pop_back(); });
  refuses("one-class", "coefficients", [](P& p) { p.machines[0].coefficients[0] = nan; });
  refuses("one-class", "bias", [](P& p) { p.machines[0].bias = nan; });
  refuses("one-class", "needs 0", [](P& p) { p.machines[0] = {}; });
  refuses("one-class", "offsets", [](P& p) { p.support.sparse.offsets[1] = 1000; });
  refuses("one-class", "offsets", [](P& p) { p.support.rows += 1; });
  refuses("one-class", "but has 4 columns", [](P& p) { p.support.sparse.columns.back() = 4; });
  refuses("one-class", "finite", [](P& p) { p.support.sparse.values[0] = nan; });
  refuses("one-class", "ascending", [](P& p) { std::ranges::fill(p.support.sparse.columns, 1); });
  refuses("one-class", "sigmoids", [](P& p) { p.readout.sigmoids.resize(1); });
  refuses("calibrated-pairs", "sigmoids", [](P& p) { p.readout.sigmoids.pop_back(); });
  refuses("calibrated-pairs", "sigmoid", [](P& p) { p.readout.sigmoids[0].a = nan; });
  refuses("perceptron", "weights", [](P& p) { p.machines[0].weight_columns.back() = 4; });
  refuses("perceptron", "weights", [](P& p) { p.kernel = Rbf{1}; });
  refuses("linear-pairs", "only some", [](P& p) {
    p.machines[0].weights.clear();
    p.machines[0].weight_columns.clear();
  });
  refuses("precomputed", "rows", [](P& p) { p.machines[0].rows.back() = 40; });
}

TEST_CASE("Counts and codes are checked, and fields from a later writer are skipped") {
  const ModelParts parts(sample_model("text-labels"));
  const std::string description = parts.description();
  const auto load_with = [&](std::size_t at, char byte) {
    return from_bytes(parts.sealed(std::string(description).replace(at, 1, 1, byte)));
  };
  // The first record holds its length, the kind, the label type and the number of classes.
  CHECK_THROWS_WITH(load_with(6, 1), ContainsSubstring("past the end"));
  CHECK_THROWS_WITH(load_with(8, 9), ContainsSubstring("code 9 is unknown"));
  CHECK_THROWS_WITH(load_with(16, 1), ContainsSubstring("past the end"));

  std::string grown = description + "a later record";
  grown.insert(8 + grown[0], "new");
  grown[0] += 3;
  CHECK(from_bytes(parts.sealed(grown)).machines() == parts.machines);
}

TEST_CASE("A support vector's row number may be as large as the limit allows") {
  ModelParts parts(sample_model("one-class"));
  parts.machines[0].rows.back() = max_rows - 1;
  CHECK(from_bytes(parts.sealed(parts.description())).support_rows() == parts.machines[0].rows);
}

}  // namespace
}  // namespace hinge::test
