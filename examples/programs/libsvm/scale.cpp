#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "hinge/io/libsvm_data.hpp"
#include "programs.hpp"
#include "scaler.hpp"
#include "survey.hpp"

namespace svm {
namespace {

constexpr const char* scale_usage = R"(Usage: svm-scale [options] data_file
Prints the data with each feature mapped linearly from its own range to common limits.

  -l lower        default -1; with -l 0, sparse data that are never negative stay sparse
  -u upper        default 1
  -y lower upper  scale the labels too, to these limits
  -s range_file   save the ranges: do this for the training data
  -r range_file   use saved ranges and limits: do this for the test data
)";

struct ScaleFlags {
  explicit ScaleFlags(Arguments& arguments) {
    while (const auto flag = arguments.next_flag()) {
      if (flag == "-l" || flag == "-u") {
        (flag == "-l" ? limits.lower : limits.upper) = arguments.number();
      } else if (flag == "-y") {
        target_limits = {arguments.number(), arguments.number()};
      } else if (flag == "-s" || flag == "-r") {
        (flag == "-s" ? save_file : restore_file) = arguments.text();
      } else {
        arguments.refuse_flag();
      }
    }
    data_file = arguments.files(1, 1, "a data file")[0];
    require(limits.lower < limits.upper, {"-l must be below -u"});
    require(!target_limits || target_limits->lower < target_limits->upper,
            {"-y needs a lower limit and then a greater one"});
    require(!save_file || !restore_file, {"-s and -r cannot be used together"});
    if (save_file) check_output(*save_file, data_file);
  }

  hinge::Interval limits{-1, 1};
  std::optional<hinge::Interval> target_limits;
  std::optional<std::string> save_file;
  std::optional<std::string> restore_file;
  std::string data_file;
};

hinge::LibsvmRanges restored_ranges(const ScaleFlags& flags, const Arguments& arguments) {
  const std::string& name = *flags.restore_file;
  hinge::LibsvmRanges ranges = hinge::read_libsvm_ranges(name);
  require(!flags.target_limits || ranges.target,
          {name, " has no range for the labels; give -y together with -s when you save it"});
  if ((arguments.has("-l") && flags.limits.lower != ranges.limits.lower) ||
      (arguments.has("-u") && flags.limits.upper != ranges.limits.upper) ||
      (flags.target_limits && flags.target_limits != ranges.target->limits)) {
    arguments.warn(
        {"the limits in ", name, " are used, and differ from those on the command line"});
  }
  return ranges;
}

hinge::LibsvmRanges fitted_ranges(const ScaleFlags& flags, const Survey& survey) {
  hinge::LibsvmRanges ranges{flags.limits, survey.features()};
  std::erase_if(ranges.features, [](auto& each) { return each.range.lower == each.range.upper; });
  if (flags.target_limits) ranges.target = {*flags.target_limits, survey.labels()};
  return ranges;
}

void mention_unknown_features(const Scaler& scaler, const Survey& survey,
                              const Arguments& arguments) {
  auto unknown = survey.features();
  std::erase_if(unknown, [&](auto& each) {
    return scaler.knows(each.index) || each.range.lower == each.range.upper;
  });
  if (unknown.empty()) return;
  arguments.warn({"features that have no saved range are left out: ", unknown.size(),
                  " in all, the first at index ", unknown[0].index});
}

void svm_scale(Arguments& arguments) {
  const ScaleFlags flags(arguments);
  hinge::LibsvmRanges ranges;
  if (flags.restore_file) ranges = restored_ranges(flags, arguments);

  // A file is read twice, so that memory does not grow with it. A pipe has to be kept.
  std::ifstream input = hinge::open_for_reading(flags.data_file);
  const bool rewinds = input.tellg() == 0;
  std::vector<hinge::Dataset> kept;
  Survey survey;
  const auto read = [&](const std::function<void(const hinge::Dataset&)>& consume) {
    hinge::read_libsvm_batches(input, flags.data_file, consume, hinge::LabelColumn::Required,
                               numbering);
  };
  read([&](const hinge::Dataset& batch) {
    survey.add(batch);
    if (!rewinds) kept.push_back(batch);
  });
  require(survey.rows() > 0 || flags.restore_file, {flags.data_file, " has no rows"});
  if (!flags.restore_file) ranges = fitted_ranges(flags, survey);
  if (flags.save_file) hinge::write_libsvm_ranges(*flags.save_file, ranges);

  const Scaler scaler(ranges);
  mention_unknown_features(scaler, survey, arguments);
  Index values = 0;
  std::string line;
  const auto print = [&](const hinge::Dataset& batch) {
    for (Index i = 0; i < batch.x.rows(); ++i) {
      line.clear();
      values += scaler.append_row(line, batch, i);
      require(std::fputs(line.c_str(), stdout) >= 0, {"cannot write standard output"});
    }
  };
  for (const hinge::Dataset& batch : kept) print(batch);
  if (rewinds) {
    input.seekg(0);
    read(print);
  }
  if (values > 2 * survey.values()) {
    arguments.warn({"the non-zero values grew from ", survey.values(), " to ", values,
                    "; with -l 0, sparse data that are never negative stay sparse"});
  }
}

}  // namespace

const Program scale_program{"svm-scale", scale_usage, svm_scale};

}  // namespace svm
