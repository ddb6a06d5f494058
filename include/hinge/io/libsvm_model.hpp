#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hinge/models/any_model.hpp"

namespace hinge {

/// LIBSVM's formulations, numbered as by its -s flag.
enum class LibsvmType { CSvc, NuSvc, OneClass, EpsilonSvr, NuSvr };

constexpr bool is_classification(LibsvmType type) { return type <= LibsvmType::NuSvc; }
constexpr bool is_regression(LibsvmType type) { return type >= LibsvmType::EpsilonSvr; }

/// The formulation that each of LIBSVM's is.
constexpr Method method_for(LibsvmType type) {
  using enum Method;
  return std::array{SoftMargin, NuSvm, OneClass, EpsilonSvr, NuSvr}.at(static_cast<int>(type));
}

/// What a LIBSVM model file holds: an ordinary model, and what only that format has.
struct LibsvmModel {
  Model<> model;

  /// The label of each of the model's classes.
  std::vector<int> labels = {};
  /// The classes in the file's order, in which LIBSVM breaks ties. Empty: the model's order.
  std::vector<int> order = {};

  /// What svm-train -b 1 adds. Classification: a sigmoid for each machine.
  std::vector<PlattSigmoid> sigmoids = {};
  /// Regression: the scale of the errors' Laplace distribution.
  std::optional<double> error_scale = std::nullopt;
  /// One-class: the ten decision values at which the probability of being normal steps up.
  std::vector<double> density_marks = {};

  /// Precomputed kernels: the serial number of each training row. Empty: 1, 2, ...
  std::vector<Index> serials = {};

  /// How the file, and the data files that go with it, number the features.
  FirstIndex first_index = FirstIndex::One;

  LibsvmType type() const {
    switch (model.recipe().method) {
      case Method::NuSvm:
        return LibsvmType::NuSvc;

      case Method::EpsilonSvr:
        return LibsvmType::EpsilonSvr;
      case Method::NuSvr:
        return LibsvmType::NuSvr;
      default:
        return model.machine_count() != 1 || model.machine().positive >= 0 ? LibsvmType::CSvc
               : model.machine().epsilon                                   ? LibsvmType::EpsilonSvr
                                                                           : LibsvmType::OneClass;
    }
  }

  bool classifies() const { return is_classification(type()); }
  bool regresses() const { return is_regression(type()); }
  bool has_probabilities() const {
    return !sigmoids.empty() || error_scale || !density_marks.empty();
  }

  Classifier<Eigen::VectorXi> classifier() const {
    require(classifies(), {"the model is not a classifier"});
    return {model.expansion(), model.recipe(), labels};
  }

  CalibratedClassifier<Eigen::VectorXi> calibrated_classifier() const {
    require(has_probabilities(), {"the model was trained without probabilities"});
    return {classifier(), sigmoids};
  }

  Regressor<> regressor() const {
    require(regresses(), {"the model is not a regressor"});
    return {model.expansion(), model.recipe()};
  }

  NoveltyDetector<> novelty_detector() const {
    require(type() == LibsvmType::OneClass, {"the model is not a novelty detector"});
    return {model.expansion(), model.recipe()};
  }
};

/// A regressor or a novelty detector, ready to be written.
inline LibsvmModel to_libsvm(const Model<>& model) { return {model}; }

/// A classifier, ready to be written. Its labels must be whole numbers, or text that spells them.
template <LabelRange Labels>
LibsvmModel to_libsvm(const Classifier<Labels>& classifier) {
  LibsvmModel file{{classifier.expansion(), classifier.recipe()}};
  for (const auto& label : classifier.classes()) {
    const std::string text = label_text<typename Labels::value_type>(label);
    const std::optional<Index> number = read_integer(text);
    require(number && std::in_range<int>(*number),
            {"LIBSVM's class labels are whole numbers of 32 bits, which ", text, " is not"});
    file.labels.push_back(static_cast<int>(*number));
  }
  return file;
}

template <LabelRange Labels>
LibsvmModel to_libsvm(const CalibratedClassifier<Labels>& calibrated) {
  LibsvmModel file = to_libsvm(calibrated.classifier());
  file.sigmoids = calibrated.sigmoids();
  return file;
}

inline LibsvmModel to_libsvm(const AnyModel& model) {
  if (model.kind() != ModelKind::Classifier) return {{model.expansion(), model.recipe()}};
  LibsvmModel file = to_libsvm(
      Classifier<std::vector<std::string>>(model.expansion(), model.recipe(), model.classes()));
  file.sigmoids = model.readout().sigmoids;
  return file;
}

/// One of a file's decision functions: `sign` times a one-against-one machine's.
struct LibsvmPair {
  int first;  ///< Positions in the file's order. The function is positive for the first.
  int second;
  Index machine;
  double sign;
};

/// The pairs (0, 1), (0, 2), ..., (1, 2), ... of a file that lists the classes in this order.
inline std::vector<LibsvmPair> libsvm_pairs(const std::vector<int>& order) {
  const int classes = static_cast<int>(order.size());
  std::vector<LibsvmPair> pairs;
  for (int first = 0; first < classes; ++first) {
    for (int second = first + 1; second < classes; ++second) {
      const Index low = std::min(order[first], order[second]);
      const Index high = std::max(order[first], order[second]);
      pairs.push_back({first, second, low * (2 * classes - low - 1) / 2 + high - low - 1,
                       order[first] == high ? 1.0 : -1.0});
    }
  }
  return pairs;
}

}  // namespace hinge
