#include <cstdio>
#include <fstream>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "hinge/io/files.hpp"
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
        if (!precomputed || (column >= 0 && column < needed)) add_entry(column, it.value());
      }
      rows_.ends.push_back(static_cast<int>(rows_.values.size()));
    }
    rows_.width = precomputed ? needed : std::max(rows_.width, batch.x.cols());
    rows_.labels.insert(rows_.labels.end(), batch.y.begin(), batch.y.end());
    if (rows_.ends.size() >= 4096 || rows_.values.size() > 1'000'000) flush();
  }

  void flush() {
    if (rows_.ends.empty()) return;
    hinge::DatasetBuilder builder("the test file");
    builder.append({&rows_, 1}, 1, 1);
    const hinge::Dataset data = builder.finish();
    std::vector<double> predictions(data.x.rows());
    std::vector<std::string> lines(data.x.rows());
    model_.for_each_decision(data.x, [&](Index i, hinge::DecisionValues values) {
      predictions[i] = predictor_.predict(values, lines[i]);
    });
    for (const std::string& line : lines) out_ << line;
    for (Index i = 0; i < data.y.size(); ++i) score_.add(data.y[i], predictions[i]);
    rows_ = {};
  }

  const Score& score() const { return score_; }

 private:
  void add_entry(Index column, double value) {
    rows_.indices.push_back(static_cast<int>(column));
    rows_.values.push_back(value);
  }

  const hinge::Model<>& model_;
  Predictor predictor_;
  std::ostream& out_;
  hinge::DatasetRows rows_;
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
  std::ifstream input = hinge::open_for_reading(files[0]);
  const hinge::LibsvmModel file = hinge::read_libsvm_model(files[1], numbering);
  require(!probabilities || file.has_probabilities(),
          {files[1], " has no probabilities; train it with -b 1"});

  Score score;
  hinge::write_atomically(files[2], [&](std::ostream& out) {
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
