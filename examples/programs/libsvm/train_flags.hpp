#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "arguments.hpp"
#include "hinge/io/libsvm_model.hpp"
#include "hinge/learners/options.hpp"

namespace svm {

using hinge::KernelType;
using hinge::LibsvmType;

inline constexpr const char* train_usage = R"(Usage: svm-train [options] training_file [model_file]
Trains a support vector machine, and writes it in LIBSVM's format.

  -s type       0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
  -t kernel     0 linear, x.z
                1 polynomial, (gamma x.z + coef0)^degree
                2 RBF, exp(-gamma |x - z|^2) (default)
                3 sigmoid, tanh(gamma x.z + coef0)
                4 precomputed: each row is `label 0:serial 1:K(x, x1) 2:K(x, x2) ...`
  -d degree     default 3
  -g gamma      default 1 / the highest feature index
  -r coef0      default 0
  -c cost       C, for types 0, 3 and 4; default 1; inf gives type 0 a hard margin
  -n nu         for types 1, 2 and 4; default 0.5
  -p epsilon    half the width of type 3's tube; default 0.1
  -wi weight    weighs the class labelled i, as in -w-1 5; for types 0 and 1
  -b 0|1        also fit what svm-predict -b 1 needs for probabilities; default 0
  -v folds      print a cross-validation score, and write no model
  -e tolerance  default 0.001
  -m megabytes  the most for the kernel cache; default 1024, or an eighth of memory if less
  -h 0|1        shrinking; default 1
  -q            print no summary

The model goes by default to the training file's name plus .model, in the current folder.
OMP_NUM_THREADS limits the threads.
)";

/// A model file holds a class's label as a whole number of 32 bits.
inline bool is_class_label(double label) {
  return label == std::trunc(label) && std::abs(label) <= std::numeric_limits<int>::max();
}

struct TrainFlags {
  explicit TrainFlags(Arguments& arguments) {
    while (const auto flag = arguments.next_flag()) read(*flag, arguments);
    const auto& files = arguments.files(1, 2, "a training file and perhaps a model file");
    data_file = files[0];
    model_file = files.size() > 1 ? files[1]
                                  : std::filesystem::path(data_file).filename().string() + ".model";
    require(weights.empty() || classifies(), {"-wi weighs classes, so it needs -s 0 or -s 1"});
    if (folds > 0 && files.size() > 1) arguments.warn({"-v writes no model to ", model_file});
    if (probabilities && !weights.empty()) {
      arguments.warn({"svm-predict -b 1 predicts the most probable class, which undoes -wi; ",
                      "without -b 1 it follows the weights"});
    }
    if (!quiet) mention_idle_flags(arguments);
  }

  bool classifies() const { return is_classification(type); }
  /// Scripts ask for a hard margin with a C such as inf or 1e100.
  bool allows_no_errors() const { return type == LibsvmType::CSvc && c == hinge::max_c; }
  bool regresses() const { return is_regression(type); }

  LibsvmType type = LibsvmType::CSvc;
  hinge::BuiltinKernel kernel;
  double c = 1;
  double nu = 0.5;
  double epsilon = 0.1;
  std::map<Index, double> weights;
  hinge::Options options;
  int folds = 0;
  bool probabilities = false;
  bool quiet = false;
  std::string data_file;
  std::string model_file;

 private:
  void read(const std::string& flag, Arguments& arguments) {
    if (flag.starts_with("-w")) {
      const std::optional<double> label = hinge::read_number(flag.substr(2));
      require(label && is_class_label(*label),
              {excerpt(flag), " needs a class's label, a whole number, as in -w1 or -w-1"});
      weights.try_emplace(static_cast<Index>(*label), 1).first->second *= arguments.number();
      return;
    }
    // clang-format off
    switch (flag.size() == 2 ? flag[1] : '?') {
      case 's': type = static_cast<LibsvmType>(arguments.integer(0, 4)); break;
      case 't': kernel.type = static_cast<KernelType>(arguments.integer(0, 4)); break;
      case 'd': kernel.degree = arguments.integer(0, 1000); break;
      case 'g': kernel.gamma = arguments.number(); break;
      case 'r': kernel.coef0 = arguments.number(); break;
      case 'c': c = std::min(arguments.number_or_infinity(), hinge::max_c); break;
      case 'n': nu = arguments.number(); break;
      case 'p': epsilon = arguments.number(); break;
      case 'b': probabilities = arguments.integer(0, 1) == 1; break;
      case 'v': folds = arguments.integer(2, std::numeric_limits<int>::max()); break;
      case 'e': options.tolerance = arguments.number(); break;
      case 'm': options.cache_mb = arguments.number(); break;
      case 'h': options.shrinking = arguments.integer(0, 1) == 1; break;
      case 'q': quiet = true; break;
      default: arguments.refuse_flag();
    }
    // clang-format on
  }

  /// Scripts pass every flag to every formulation, so an idle one is no error.
  void mention_idle_flags(const Arguments& arguments) const {
    const auto mention = [&](const char* flag, bool used, const char* chooser, auto choice) {
      if (used || !arguments.has(flag)) return;
      arguments.warn({flag, " has no effect with ", chooser, " ", static_cast<int>(choice)});
    };
    const bool has_c = type == LibsvmType::CSvc || regresses();
    mention("-c", has_c, "-s", type);
    mention("-n", !has_c || type == LibsvmType::NuSvr, "-s", type);
    mention("-p", type == LibsvmType::EpsilonSvr, "-s", type);
    mention("-g", kernel.uses_gamma(), "-t", kernel.type);
    mention("-r", kernel.uses_coef0(), "-t", kernel.type);
    mention("-d", kernel.uses_degree(), "-t", kernel.type);
  }
};

}  // namespace svm
