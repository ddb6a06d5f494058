#pragma once

#include <concepts>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/core/error.hpp"
#include "hinge/data/columns.hpp"
#include "hinge/models/classifier.hpp"

namespace hinge {

/// A table's column of text, which became one 0/1 feature for each of its categories.
struct TextColumn {
  std::string name;
  std::vector<std::string> categories;
  Index first_feature = 0;  ///< The first category's position among the features.

  bool operator==(const TextColumn&) const = default;
};

/// What a model file says about the data, besides the model. None of it changes a prediction.
struct Metadata {
  std::vector<std::string> feature_names = {};  ///< None, or one for each feature.
  std::string label_name = {};
  std::vector<TextColumn> text_columns = {};  ///< In the order of their features.
  std::string notes = {};                     ///< Any bytes.
  /// How the training file numbered its features, for the programs and the exports to follow.
  std::optional<FirstIndex> first_index = std::nullopt;

  bool operator==(const Metadata&) const = default;

  /// Throws unless it fits a model of this layout.
  void check(const Layout& layout) const {
    const Index names = std::ssize(feature_names);
    require(
        names == 0 || names == layout.features(),
        {"feature_names has ", names, " names but the model has ", layout.features(), " features"});
    Index next = 0;
    for (const TextColumn& column : text_columns) {
      const Index size = std::ssize(column.categories);
      require(column.first_feature >= next && column.first_feature <= layout.features() - size,
              {"the categories of the text column ", column.name,
               " overlap the last one's or lie outside the model's features"});
      next = column.first_feature + size;
    }
  }
};

enum class ModelKind { Classifier, Regressor, NoveltyDetector };

constexpr std::string_view to_string(ModelKind kind) {
  if (kind == ModelKind::Classifier) return "classifier";
  return kind == ModelKind::Regressor ? "regressor" : "novelty detector";
}

/// How decision values become predictions. A typed model says the same by its type.
struct Readout {
  ModelKind kind = ModelKind::Classifier;
  LabelType label_type = LabelType::Integer;
  std::vector<std::string> classes = {};
  std::vector<PlattSigmoid> sigmoids = {};  ///< One for each machine, if calibrated.
  DecisionRule rule = DecisionRule::MostProbable;
};

/// A model whose kind, kernel and label type are known only at run time, with its metadata.
class AnyModel : public Model<> {
 public:
  AnyModel(const Model<>& model, Readout readout, Metadata metadata)
      : Model<>(model), readout_(std::move(readout)), metadata_(std::move(metadata)) {
    metadata_.check(layout());
  }

  AnyModel(const AnyModel& model, Metadata metadata)
      : AnyModel(model, model.readout_, std::move(metadata)) {}

  // NOLINTBEGIN(google-explicit-constructor): each typed model converts to it.
  template <LabelRange Labels, ModelSignature S>
  AnyModel(const Classifier<Labels, S>& model, Metadata metadata = {})
      : AnyModel(plain(model),
                 {ModelKind::Classifier, label_type_of<typename Labels::value_type>,
                  detail::label_texts(model.classes())},
                 std::move(metadata)) {}

  template <LabelRange Labels, ModelSignature S>
  AnyModel(const CalibratedClassifier<Labels, S>& model, Metadata metadata = {})
      : AnyModel(model.classifier(), std::move(metadata)) {
    readout_.sigmoids = model.sigmoids();
    readout_.rule = model.rule();
  }

  template <ModelSignature S>
  AnyModel(const Regressor<S>& model, Metadata metadata = {})
      : AnyModel(plain(model), {ModelKind::Regressor, LabelType::FloatingPoint},
                 std::move(metadata)) {}

  template <ModelSignature S>
  AnyModel(const NoveltyDetector<S>& model, Metadata metadata = {})
      : AnyModel(plain(model), {ModelKind::NoveltyDetector}, std::move(metadata)) {}
  // NOLINTEND(google-explicit-constructor)

  ModelKind kind() const { return readout_.kind; }
  bool is_calibrated() const { return !readout_.sigmoids.empty(); }
  LabelType label_type() const { return readout_.label_type; }
  const Metadata& metadata() const { return metadata_; }
  const Readout& readout() const { return readout_; }

  /// A classifier's labels as text, in ascending order of the labels themselves.
  const std::vector<std::string>& classes() const { return readout_.classes; }

  /// Predictions as text: labels, or numbers that read back exactly.
  std::vector<std::string> predict(const BatchFor<Types> auto& x, int threads = 0) const {
    std::vector<std::string> texts;
    with_predictor([&](const auto& model) {
      for (const auto prediction : model.predict(x, threads)) texts.push_back(text_of(prediction));
    });
    return texts;
  }

  std::string predict(const SampleFor<Types> auto& x) const {
    std::string text;
    with_predictor([&](const auto& model) { text = text_of(model.predict(x)); });
    return text;
  }

  /// The typed model, such as Classifier<Eigen::VectorXd>. Numeric labels go into any numeric or
  /// enum type that holds them exactly.
  template <class M>
    requires ModelSignature<typename M::Types>
  std::remove_const_t<M> as() const {
    return typed(std::type_identity<std::remove_const_t<M>>());
  }

  /// The classifier, without any calibration, with positions in classes() for labels.
  Classifier<std::vector<int>> classifier() const {
    expect(ModelKind::Classifier);
    std::vector<int> positions(classes().size());
    std::ranges::iota(positions, 0);
    return {expansion(), recipe(), std::move(positions)};
  }

  /// The same with its calibration, which gives probabilities.
  CalibratedClassifier<std::vector<int>> calibrated() const { return calibrate(classifier()); }

 private:
  static Model<> plain(const auto& model) { return {model.expansion(), model.recipe()}; }

  void expect(ModelKind wanted) const {
    require(kind() == wanted,
            {"the model is a ", to_string(kind()), ", not a ", to_string(wanted)});
  }

  template <LabelRange Labels, ModelSignature S>
  Classifier<Labels, S> labelled() const {
    expect(ModelKind::Classifier);
    return {expansion(), recipe(),
            detail::labels_from_text<typename Labels::value_type>(classes(), label_type())};
  }

  template <LabelRange Labels, ModelSignature S>
  CalibratedClassifier<Labels, S> calibrate(Classifier<Labels, S> classifier) const {
    require(is_calibrated(), {"the model is not calibrated, so it has no probabilities"});
    return {std::move(classifier), readout_.sigmoids, readout_.rule};
  }

  AnyModel typed(std::type_identity<AnyModel>) const { return *this; }

  template <LabelRange Labels, ModelSignature S>
  Classifier<Labels, S> typed(std::type_identity<Classifier<Labels, S>>) const {
    require(!is_calibrated(), {"the model is calibrated; ask for a CalibratedClassifier"});
    return labelled<Labels, S>();
  }

  template <LabelRange Labels, ModelSignature S>
  CalibratedClassifier<Labels, S> typed(std::type_identity<CalibratedClassifier<Labels, S>>) const {
    return calibrate(labelled<Labels, S>());
  }

  template <class M, ModelSignature S = typename M::Types>
  M typed(std::type_identity<M>) const {
    expect(std::same_as<M, Regressor<S>> ? ModelKind::Regressor : ModelKind::NoveltyDetector);
    return M(expansion(), recipe());
  }

  void with_predictor(const auto& use) const {
    if (kind() == ModelKind::Regressor) return use(as<Regressor<>>());
    if (kind() == ModelKind::NoveltyDetector) return use(as<NoveltyDetector<>>());
    if (is_calibrated()) return use(calibrated());
    use(classifier());
  }

  template <Label T>
  std::string text_of(T prediction) const {
    return classes().empty() ? label_text(prediction) : classes()[static_cast<Index>(prediction)];
  }

  Readout readout_;
  Metadata metadata_;
};

}  // namespace hinge
