#include <cstdio>
#include <fstream>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "hinge/io/atomic_file.hpp"
#include "hinge/io/libsvm_data.hpp"
#include "hinge/io/libsvm_model_reader.hpp"
#include "predictor.hpp"
#include "programs.hpp"
#include "score.hpp"

namespace svm {
namespace {

constexpr const char* predict_usage =
    R"(Usage: svm-predict [options] test_file model_file output_file
Writes a prediction for each row of the test file, and prints a score if the rows have labels.

  -b 0|1  also write probabilities, from a model trained with -b 1; default 0
  -q      print no score
)";

/// Gathers rows until there are enough to keep all threads busy, then predicts and writes them.
class Pipeline {
 public:
  Pipeline(const hinge::LibsvmModel& file, bool probabilities, std::ostream& out)
      : model_(file.model), predictor_(file, probabilities), out_(out) {
    out << predictor_.heading();
  }

  void add(const hinge::Dataset& batch, const std::string& name) {
    // A precomputed kernel's value for training row j is at index j + 1.
    const bool precomputed = model_.kernel().type == hinge::KernelType::Precomputed;
    const Index needed = model_.layout().columns;
    require(!precomputed || batch.x.cols() > needed,
            {name, " has kernel values up to index ", batch.x.cols() - 1, ", but the model needs ",
             needed});
    for (Index i = 0; i < batch.x.rows(); ++i) {
      for (hinge::SparseRowMatrix::InnerIterator it(batch.x, i); it; ++it) {
        const Index column = it.col() - (precomputed ? 1 : 0);
        if (!precomputed || (column >= 0 && column < needed)) rows_.add(column, it.value());
      }
      rows_.end_row();
    }
    width_ = precomputed ? needed : std::max(width_, batch.x.cols());
    truths_.insert(truths_.end(), batch.y.begin(), batch.y.end());
    if (rows_.offsets.size() > 4096 || rows_.values.size() > 1'000'000) flush();
  }

  void flush() {
    if (rows_.offsets.size() == 1) return;
    const int* const offsets = rows_.offsets.data();
    const hinge::detail::Samples x(rows_.values.data(), rows_.columns.data(), offsets, offsets + 1,
                                   std::ssize(rows_.offsets) - 1, width_);
    std::vector<double> predictions(x.rows());
    std::vector<std::string> lines(x.rows());
    model_.expansion()->evaluate(x, 0, [&](Index i, hinge::detail::Outputs values) {
      predictions[i] = predictor_.predict(values, lines[i]);
    });
    for (const std::string& line : lines) out_ << line;
    for (std::size_t i = 0; i < truths_.size(); ++i) score_.add(truths_[i], predictions[i]);
    truths_.clear();
    rows_.offsets.resize(1);
    rows_.columns.clear();
    rows_.values.clear();
  }

  const Score& score() const { return score_; }

 private:
  const hinge::Model<>& model_;
  Predictor predictor_;
  std::ostream& out_;
  hinge::detail::SparseRows rows_;
  Index width_ = 0;
  std::vector<double> truths_;
  Score score_;
};

void print_score(const Score& score, bool regression) {
  if (regression) {
    std::printf("Mean squared error = %g (regression)\n", score.mean_squared_error());
    std::printf("Squared correlation coefficient = %g (regression)\n", score.squared_correlation());
  } else {
    std::printf("Accuracy = %g%% (%td/%td) (classification)\n", score.percent_correct(),
                score.correct(), score.total());
  }
}

void svm_predict(Arguments& arguments) {
  bool probabilities = false;
  while (const auto flag = arguments.next_flag()) {
    if (flag == "-b") {
      probabilities = arguments.integer(0, 1) == 1;
    } else if (flag != "-q") {
      arguments.refuse_flag();
    }
  }
  const auto& files = arguments.files(3, 3, "a test file, a model file and an output file");
  check_output(files[2], files[0]);
  check_output(files[2], files[1]);
  std::ifstream input = hinge::detail::open_for_reading(files[0]);
  const hinge::LibsvmModel file = hinge::read_libsvm_model(files[1], numbering);
  require(!probabilities || file.has_probabilities(),
          {files[1], " has no probabilities; train it with -b 1"});

  Score score;
  hinge::detail::write_atomically(files[2], [&](std::ostream& out) {
    Pipeline pipeline(file, probabilities, out);
    hinge::read_libsvm_batches(
        input, files[0], [&](const hinge::Dataset& batch) { pipeline.add(batch, files[0]); },
        hinge::LabelColumn::Optional, numbering);
    pipeline.flush();
    score = pipeline.score();
  });
  if (arguments.has("-q")) return;
  if (probabilities && file.error_scale) print_error_scale(*file.error_scale, "");
  if (score.total() > 0) print_score(score, file.regresses());
}

}  // namespace

const Program predict_program{"svm-predict", predict_usage, svm_predict};

}  // namespace svm
