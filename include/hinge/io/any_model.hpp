#pragma once

#include <concepts>
#include <numeric>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hinge/io/metadata.hpp"
#include "hinge/io/stored_labels.hpp"
#include "hinge/models/calibrated.hpp"

namespace hinge {

enum class ModelKind { Classifier, Regressor, NoveltyDetector };

constexpr std::string_view to_string(ModelKind kind) {
  if (kind == ModelKind::Classifier) return "classifier";
  return kind == ModelKind::Regressor ? "regressor" : "novelty detector";
}

namespace detail {

/// How decision values become predictions: what a model's type says, held as data.
struct Readout {
  ModelKind kind = ModelKind::Classifier;
  LabelType label_type = LabelType::Integer;
  std::vector<std::string> classes = {};
  std::vector<PlattSigmoid> sigmoids = {};  ///< One for each machine, if calibrated.
  DecisionRule rule = DecisionRule::MostProbable;
};

template <LabelRange Labels>
Readout readout_of(const Classifier<Labels>& model) {
  using Label = typename Labels::value_type;
  Readout readout{ModelKind::Classifier, label_type_of<Label>};
  for (const auto& label : model.classes()) readout.classes.push_back(label_text<Label>(label));
  return readout;
}

template <LabelRange Labels>
Readout readout_of(const CalibratedClassifier<Labels>& model) {
  Readout readout = readout_of(model.classifier());
  readout.sigmoids = model.sigmoids();
  readout.rule = model.rule();
  return readout;
}

inline Readout readout_of(const Regressor<>&) {
  return {ModelKind::Regressor, LabelType::FloatingPoint};
}

inline Readout readout_of(const NoveltyDetector<>&) { return {ModelKind::NoveltyDetector}; }

}  // namespace detail

/// Any model of a built-in kernel. A user's kernel is code, which a file cannot hold.
template <class M>
concept SavableModel = requires(const M& model) {
  detail::readout_of(model);
};

/// A model whose kind and label type are known only at run time, with its metadata.
class AnyModel : public Model<> {
 public:
  template <SavableModel M>
  AnyModel(const M& model, Metadata metadata = {})  // NOLINT(google-explicit-constructor)
      : AnyModel(model, detail::readout_of(model), std::move(metadata)) {}

  AnyModel(const AnyModel& model, Metadata metadata)
      : AnyModel(model, model.readout_, std::move(metadata)) {}

  AnyModel(const Model<>& model, detail::Readout readout, Metadata metadata)
      : Model<>(model), readout_(std::move(readout)), metadata_(std::move(metadata)) {
    detail::check_metadata(metadata_, layout());
  }

  ModelKind kind() const { return readout_.kind; }
  bool is_calibrated() const { return !readout_.sigmoids.empty(); }
  LabelType label_type() const { return readout_.label_type; }
  const Metadata& metadata() const { return metadata_; }
  const detail::Readout& readout() const { return readout_; }

  /// A classifier's labels as text, in ascending order of the labels themselves.
  const std::vector<std::string>& classes() const { return readout_.classes; }

  /// Predictions as text: labels, or numbers that read back exactly.
  std::vector<std::string> predict(const BatchFor<Expansion> auto& x, int threads = 0) const {
    std::vector<std::string> texts;
    with_predictor([&](const auto& model) {
      for (const auto prediction : model.predict(x, threads)) texts.push_back(text_of(prediction));
    });
    return texts;
  }

  std::string predict(const SampleFor<Expansion> auto& x) const {
    std::string text;
    with_predictor([&](const auto& model) { text = text_of(model.predict(x)); });
    return text;
  }

  /// The typed model, such as Classifier<Eigen::VectorXd>. Numeric labels go into any numeric or
  /// enum type that holds them exactly.
  template <SavableModel M>
  M as() const {
    return typed(std::type_identity<std::remove_const_t<M>>());
  }

  /// The classifier, without any calibration, with positions in classes() for labels.
  Classifier<std::vector<int>> classifier() const {
    expect(ModelKind::Classifier);
    std::vector<int> positions(classes().size());
    std::iota(positions.begin(), positions.end(), 0);
    return {expansion(), recipe(), std::move(positions)};
  }

  /// The same with its calibration, which gives probabilities.
  CalibratedClassifier<std::vector<int>> calibrated() const { return calibrate(classifier()); }

 private:
  void expect(ModelKind wanted) const {
    detail::require(kind() == wanted,
                    {"the model is a ", to_string(kind()), ", not a ", to_string(wanted)});
  }

  template <LabelRange Labels>
  Classifier<Labels> labelled() const {
    expect(ModelKind::Classifier);
    return {expansion(), recipe(),
            detail::labels_from_text<typename Labels::value_type>(classes(), label_type())};
  }

  template <LabelRange Labels>
  CalibratedClassifier<Labels> calibrate(Classifier<Labels> classifier) const {
    detail::require(is_calibrated(), {"the model is not calibrated, so it has no probabilities"});
    return {std::move(classifier), readout_.sigmoids, readout_.rule};
  }

  template <LabelRange Labels>
  Classifier<Labels> typed(std::type_identity<Classifier<Labels>>) const {
    detail::require(!is_calibrated(), {"the model is calibrated; ask for a CalibratedClassifier"});
    return labelled<Labels>();
  }

  template <LabelRange Labels>
  CalibratedClassifier<Labels> typed(std::type_identity<CalibratedClassifier<Labels>>) const {
    return calibrate(labelled<Labels>());
  }

  template <SavableModel M>
  M typed(std::type_identity<M>) const {
    expect(std::same_as<M, Regressor<>> ? ModelKind::Regressor : ModelKind::NoveltyDetector);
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

  detail::Readout readout_;
  Metadata metadata_;
};

}  // namespace hinge
