// LIBSVM's and LIBLINEAR's side of the benchmark, through their C interfaces.
#include <linear.h>
#include <svm.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness.hpp"

namespace {

using bench::Harness;
using bench::Json;
using bench::Part;

/// The non-zeros of each row, numbered from 1, as both libraries take them.
template <class Node>
struct Nodes {
  Nodes(const Part& part, bool bias_column) : y(part.y), width(part.width + int{bias_column}) {
    const bool dense = part.starts.empty();
    nodes.reserve(part.values.size() + 2 * y.size());
    for (long i = 0; i < part.rows(); ++i) {
      rows.push_back(nodes.data() + nodes.size());
      const long first = dense ? i * part.width : part.starts[i];
      const long end = dense ? first + part.width : part.starts[i + 1];
      for (long k = first; k < end; ++k) {
        const int column = dense ? static_cast<int>(k - first) : part.columns[k];
        if (part.values[k] != 0) nodes.push_back({column + 1, part.values[k]});
      }
      if (bias_column) nodes.push_back({width, 1});
      nodes.push_back({-1, 0});
    }
  }

  int size() const { return static_cast<int>(y.size()); }

  std::vector<double> y;
  int width;
  std::vector<Node> nodes;
  std::vector<Node*> rows;
};

svm_parameter parameter_of(const Json& job) {
  const std::map<std::string, int> methods = {{"soft", C_SVC},    {"hard", C_SVC},
                                              {"nu", NU_SVC},     {"svr", EPSILON_SVR},
                                              {"nu_svr", NU_SVR}, {"one_class", ONE_CLASS}};
  const std::map<std::string, int> kernels = {
      {"linear", LINEAR}, {"poly", POLY}, {"rbf", RBF}, {"sigmoid", SIGMOID}};
  svm_parameter parameter{};
  parameter.svm_type = methods.at(job.at("method"));
  parameter.kernel_type = kernels.at(job.at("kernel"));
  parameter.degree = job.at("degree");
  parameter.gamma = job.at("gamma");
  parameter.coef0 = job.at("coef0");
  parameter.cache_size = job.at("cache_mb");
  parameter.eps = job.at("tolerance");
  parameter.C = job.at("c");
  parameter.nu = job.at("nu");
  parameter.p = job.at("epsilon");
  parameter.shrinking = 1;
  parameter.probability = job.at("work") == "calibrate" ? 1 : 0;
  return parameter;
}

auto owned(svm_model* model) {
  const auto destroy = [](svm_model* owned_model) { svm_free_and_destroy_model(&owned_model); };
  return std::shared_ptr<svm_model>(model, destroy);
}

Json solution_of(const svm_model& model) {
  Json solution = {{"coefficients", Json::array()}};
  for (int k = 0; k + 1 < model.nr_class; ++k) {
    solution["coefficients"].push_back(std::vector(model.sv_coef[k], model.sv_coef[k] + model.l));
  }
  for (int j = 0; j < model.l; ++j) solution["rows"].push_back(model.sv_indices[j] - 1);
  if (model.label != nullptr) {
    solution["classes"] = std::vector(model.label, model.label + model.nr_class);
  }
  return solution;
}

void run_libsvm(Harness& harness) {
  svm_set_print_string_function([](const char* /*text*/) {});
  const std::string work = harness.job.at("work");
  const svm_parameter parameter = parameter_of(harness.job);
  Nodes<svm_node> x(Part("train"), false);
  const svm_problem problem{x.size(), x.y.data(), x.rows.data()};
  const auto fit = [&] { return owned(svm_train(&problem, &parameter)); };
  const auto model = work == "train" || work == "calibrate" ? harness.measure(fit) : fit();

  const auto save = [&] { return svm_save_model("libsvm.model", model.get()); };
  if (work == "save") {
    harness.measure(save);
    return;
  }
  if (work == "load") {
    save();
    harness.measure([] { return owned(svm_load_model("libsvm.model")); });
    return;
  }

  const Nodes<svm_node> test(Part("test"), false);
  std::vector<double> labels(test.size());
  const auto predict_all = [&] {
    for (int i = 0; i < test.size(); ++i) labels[i] = svm_predict(model.get(), test.rows[i]);
    return true;
  };
  if (work == "predict" || work == "predict_one") {
    harness.measure(predict_all);
    harness.result["predictions"] = labels;
  } else if (harness.job.at("check")) {
    predict_all();
    harness.result["predictions"] = labels;
    if (work == "train" && harness.job.at("verify"))
      harness.result["solution"] = solution_of(*model);
  }
}

/// -s 3 -B 1. The library gives its dual objective only in what it prints.
void run_liblinear(Harness& harness) {
  static std::string printed;
  set_print_string_function([](const char* text) { printed += text; });
  Nodes<feature_node> x(Part("train"), true);
  const problem data{x.size(), x.width, x.y.data(), x.rows.data(), 1};
  parameter settings{};
  settings.solver_type = L2R_L1LOSS_SVC_DUAL;
  settings.eps = harness.job.at("tolerance");
  settings.C = harness.job.at("c");
  const auto fitted = harness.measure([&] {
    const auto destroy = [](model* owned_model) { free_and_destroy_model(&owned_model); };
    return std::shared_ptr<model>(train(&data, &settings), destroy);
  });
  const std::string marker = "Objective value = ";
  harness.result["objective"] = std::stod(printed.substr(printed.find(marker) + marker.size()));
  harness.result["weights"] = std::vector(fitted->w, fitted->w + x.width);
  harness.result["positive"] = fitted->label[0];
  const Nodes<feature_node> test(Part("test"), true);
  for (const feature_node* row : test.rows) {
    harness.result["predictions"].push_back(predict(fitted.get(), row));
  }
}

}  // namespace

int main() {
  Harness harness;
  if (harness.job.at("library") == "liblinear") {
    run_liblinear(harness);
  } else {
    run_libsvm(harness);
  }
  harness.finish();
}
