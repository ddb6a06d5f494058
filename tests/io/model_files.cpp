#include <cstdint>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "io/sample_models.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace hinge::test {
namespace {

template <Label T>
Classifier<std::vector<T>> with_labels(const std::vector<T>& labels) {
  const AnyModel& model = sample_model("float-vectors");
  return {model.expansion(), model.recipe(), labels};
}

template <Label T>
void check_labels_survive(const std::vector<T>& labels, LabelType type) {
  const AnyModel loaded = from_bytes(saved_bytes(with_labels(labels)));
  CHECK(loaded.label_type() == type);
  CHECK(loaded.as<Classifier<std::vector<T>>>().classes() == labels);
}

/// A stream that, like a pipe, does not say how much is to come.
class UnsizedSource : public std::stringbuf {
 public:
  explicit UnsizedSource(const std::string& bytes) : source_(bytes) {}

 protected:
  std::streamsize xsgetn(char* to, std::streamsize size) override {
    return source_.sgetn(to, size);
  }

 private:
  std::stringbuf source_;
};

TEST_CASE("A model loads as decltype of a const one") {
  const Regressor<> regressor = sample_model("epsilon-regressor").as<Regressor<>>();
  const TemporaryFolder folder;
  save_model(folder / "regressor", regressor);
  save_model(folder / "detector", sample_model("one-class"));

  CHECK(load_model<decltype(regressor)>(folder / "regressor").machines() == regressor.machines());
  CHECK_THROWS_WITH(load_model<decltype(regressor)>(folder / "detector"),
                    ContainsSubstring("not a regressor"));
}

TEST_CASE("Every model reloads with the same parameters and predictions") {
  for (const auto& [name, sample] : sample_models()) {
    INFO(name);
    const AnyModel& model = sample.model;
    const std::string bytes = saved_bytes(model);
    const AnyModel loaded = from_bytes(bytes);
    CHECK(loaded.kind() == model.kind());
    CHECK(loaded.classes() == model.classes());
    CHECK(loaded.readout().sigmoids == model.readout().sigmoids);
    CHECK(loaded.readout().rule == model.readout().rule);
    CHECK(loaded.metadata() == model.metadata());
    CHECK(loaded.recipe() == model.recipe());
    CHECK(loaded.kernel() == model.kernel());
    CHECK(loaded.layout() == model.layout());
    CHECK(loaded.scaling().columns() == model.scaling().columns());
    CHECK(loaded.scaling().keeps_others() == model.scaling().keeps_others());
    CHECK(loaded.machines() == model.machines());
    CHECK(loaded.decision_function(sample.queries) == model.decision_function(sample.queries));
    CHECK(loaded.predict(sample.queries) == model.predict(sample.queries));
    CHECK(saved_bytes(loaded) == bytes);
  }
}

TEST_CASE("A typed model goes to a path and comes back, with its metadata") {
  const TemporaryFolder folder;
  const Eigen::MatrixXd x{{0, 0}, {0, 1}, {3, 0}, {3, 1}};
  const std::vector<std::string> y{"left", "left", "right", "right"};
  const Metadata metadata{.feature_names = {"across", "up"}, .label_name = "side"};
  save_model(folder / "m", train(SoftMargin{10}, Rbf{}, x, y), metadata);

  CHECK(load_model<Classifier<std::vector<std::string>>>(folder / "m").predict(x) == y);
  const AnyModel any = load_model(folder / "m");
  CHECK(any.predict(x) == y);
  CHECK(any.predict(x.row(3)) == "right");
  CHECK(any.metadata() == metadata);

  SECTION("a failed save leaves the old file") {
    const std::string before = read_file(folder / "m");
    CHECK_THROWS_WITH(save_model(folder / "m", any, {.feature_names = {"one"}}),
                      ContainsSubstring("has 1 names but the model has 2 features"));
    CHECK_THROWS_WITH(save_model(folder / "m", any, {.text_columns = {{"t", {"a", "b"}, 1}}}),
                      ContainsSubstring("text column t"));
    CHECK_THROWS_WITH(save_model(folder / "m", with_labels<int>({2, 1})),
                      ContainsSubstring("do not ascend"));
    CHECK(read_file(folder / "m") == before);
  }
}

TEST_CASE("AnyModel predicts as the typed model does") {
  const Eigen::MatrixXd x = sample_rows(50, 3);
  const AnyModel& calibrated = sample_model("calibrated-pairs");
  const auto labels = calibrated.as<CalibratedClassifier<Eigen::VectorXd>>().predict(x);
  const auto values = sample_model("nu-regressor").as<Regressor<>>().predict(x);
  const auto sides = sample_model("one-class").as<NoveltyDetector<>>().predict(x);
  const auto label_texts = calibrated.predict(x);
  const auto value_texts = sample_model("nu-regressor").predict(x);
  const auto side_texts = sample_model("one-class").predict(x);
  for (Index i = 0; i < x.rows(); ++i) {
    CHECK(std::stod(label_texts[i]) == labels[i]);
    CHECK(std::stod(value_texts[i]) == values[i]);
    CHECK(std::stoi(side_texts[i]) == sides[i]);
  }
}

TEST_CASE("Labels keep their type and every digit") {
  enum class Fruit : char { Apple = -3, Pear = 'p' };
  using Long = std::numeric_limits<std::int64_t>;
  check_labels_survive<std::int64_t>({Long::min(), Long::max()}, LabelType::Integer);
  check_labels_survive<std::uint64_t>({~0ULL - 1, ~0ULL}, LabelType::Integer);
  check_labels_survive<bool>({false, true}, LabelType::Integer);
  check_labels_survive<Fruit>({Fruit::Apple, Fruit::Pear}, LabelType::Integer);
  check_labels_survive<float>({0.1F, 3e38F}, LabelType::FloatingPoint);
  check_labels_survive<double>({5e-324, 0.1 + 0.2}, LabelType::FloatingPoint);
  check_labels_survive<double>({1, 0x1p70}, LabelType::FloatingPoint);
  check_labels_survive<std::string>({"", std::string("1\0\n\xff", 4)}, LabelType::Text);
}

TEST_CASE("Asking for the wrong type says what the model is") {
  using Integers = Classifier<std::vector<int>>;
  CHECK(sample_model("linear-pairs").as<Integers>().classes() == std::vector{0, 2, 9, 11});
  CHECK_THROWS_WITH(from_bytes<Integers>(saved_bytes(sample_model("nu-regressor"))),
                    "cannot load the model: the model is a regressor, not a classifier");
  CHECK_THROWS_WITH(sample_model("svdd").as<Regressor<>>(), ContainsSubstring("novelty detector"));
  CHECK_THROWS_WITH(sample_model("text-labels").as<Integers>(), ContainsSubstring("are text"));
  CHECK_THROWS_WITH(sample_model("perceptron").as<Classifier<std::vector<std::string>>>(),
                    ContainsSubstring("are numbers"));
  CHECK_THROWS_WITH(sample_model("float-vectors").as<Integers>(), ContainsSubstring("label 0.1"));
  CHECK_THROWS_WITH(AnyModel(with_labels<int>({0, 2})).as<Classifier<std::vector<bool>>>(),
                    ContainsSubstring("label 2"));
  CHECK_THROWS_WITH(sample_model("calibrated-pairs").as<Integers>(),
                    ContainsSubstring("ask for a CalibratedClassifier"));
  CHECK_THROWS_WITH(sample_model("perceptron").calibrated(), ContainsSubstring("not calibrated"));
}

TEST_CASE("Float support vectors stay float, and strided ones are saved in order") {
  const AnyModel& model = sample_model("float-vectors");
  CHECK(from_bytes(saved_bytes(model)).expansion()->support().row(0).floats != nullptr);

  const Eigen::MatrixXd by_columns = model.support_vectors();
  const Classifier<std::vector<int>> viewing(
      std::make_shared<const detail::Expansion>(model.machines(), model.expansion()->kernel(),
                                                detail::as_samples(by_columns), model.layout(),
                                                Scaling()),
      model.recipe(), {0, 1});
  CHECK(from_bytes(saved_bytes(viewing)).support_vectors() == by_columns);
}

TEST_CASE("Models follow one another in a stream of unknown length") {
  const AnyModel first(sample_model("svdd"), {.notes = std::string(1'000'000, 'n')});
  UnsizedSource source(saved_bytes(first) + saved_bytes(sample_model("text-labels")));
  std::istream stream(&source);
  CHECK(load_model(stream).metadata() == first.metadata());
  CHECK(load_model(stream).machines() == sample_model("text-labels").machines());
  CHECK_THROWS_WITH(load_model(stream, "pipe"), "cannot load pipe: it is empty");
}

TEST_CASE("A failed stream is an error, in both directions") {
  std::stringstream stream;
  stream.setstate(std::ios::failbit);
  CHECK_THROWS_WITH(save_model(stream, sample_model("svdd")), ContainsSubstring("has failed"));
  CHECK_THROWS_WITH(load_model(stream), ContainsSubstring("has failed"));
}

TEST_CASE("The checksum is XXH64") {
  std::string bytes;
  for (int i = 0; i < 1000; ++i) bytes += static_cast<char>(i * 37 + 11);
  // From libxxhash 0.8.1.
  const std::map<int, std::uint64_t> sums{{0, 0xef46db3751d8e999},   {3, 0x22c08528601d4f27},
                                          {4, 0xfb1e5cf2f1ae4d95},   {15, 0x90a9714eb00e8d29},
                                          {32, 0xcc6b8aaada790b2d},  {63, 0xbf9f0ba3cf95b28a},
                                          {1000, 0x128da10cfbdc59d9}};
  for (const auto& [size, sum] : sums) CHECK(detail::checksum(bytes.substr(0, size)) == sum);
  for (const std::size_t step : {1, 7, 32, 45}) {
    detail::Checksum in_pieces;
    for (std::size_t at = 0; at < bytes.size(); at += step) in_pieces.add(bytes.substr(at, step));
    CHECK(in_pieces.value() == sums.at(1000));
  }
}

}  // namespace
}  // namespace hinge::test
