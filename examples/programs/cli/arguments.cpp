#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <span>

#include "console.hpp"
#include "hinge/core/numbers.hpp"
#include "hinge/kernels/builtin.hpp"
#include "hinge/models/recipe.hpp"
#include "settings.hpp"
#include "text.hpp"

namespace hinge::cli {
namespace {

constexpr const char* data_help = "a CSV, TSV or LIBSVM file, or - for standard input";
constexpr const char* model_help = "a file written by hinge train or hinge tune";

/// For the options that the library, in refusing them, would call by their C++ names.
CLI::Validator number_from(double least) {
  const auto fault = [least](const std::string& text) {
    constexpr double most = 1e30;
    const std::optional<double> number = read_number(text);
    if (number && *number >= least && *number <= most) return std::string();
    return fmt::format("needs a number from {} to {}, not {}", least, most, cited(text));
  };
  return {fault, ""};
}

CLI::Option* add_choice(CLI::App& app, const std::string& flag, Choice& choice,
                        std::span<const char* const> names, const std::string& help) {
  const std::vector<std::string> list(names.begin(), names.end());
  const auto store = [&choice, list](const std::string& name) {
    choice = static_cast<int>(std::ranges::find(list, name) - list.begin());
  };
  return app.add_option_function<std::string>(flag, store, help)
      ->check(CLI::IsMember(list).description(""))
      ->type_name("NAME");
}

CLI::Option* add_character(CLI::App& app, const std::string& flag, char& character,
                           const std::map<std::string, char>& names, const std::string& help) {
  const auto store = [&character, names](const std::string& name) { character = names.at(name); };
  return app.add_option_function<std::string>(flag, store, help)
      ->check(CLI::IsMember(names).description(""))
      ->type_name("NAME");
}

CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& list,
                      const std::string& help) {
  return app.add_option(flag, list, help)->allow_extra_args(false)->type_name("COLUMN");
}

void add_table_options(CLI::App& app, Settings& s, bool training) {
  app.option_defaults()->group("Tables (a COLUMN is a name, or a number from 1)");
  app.add_option("--label", s.columns.label,
                 training ? "the column to predict (default: the last)"
                          : "the column of true labels (default: as in training)")
      ->type_name("COLUMN");
  if (training) {
    add_list(app, "--ignore", s.columns.ignore, "columns to leave out, such as id,notes");
    add_list(app, "--categorical", s.columns.categorical,
             "columns whose every value is a category, as written");
    add_list(app, "--numeric", s.columns.numeric,
             "columns to keep as numbers though they look like IDs");
    app.add_option("--weight", s.columns.weight, "a column that says how much each row counts")
        ->type_name("COLUMN");
  }
  app.add_flag("--fill-missing", s.columns.fill_missing,
               "take an empty or NA number as its column's training mean");
  app.add_flag("--allow-unseen", s.allow_unseen,
               "take a category that training never saw as none of the known ones");
  app.add_flag_callback(
      "--header", [&s] { s.dialect.header = true; },
      "the first row names the columns (default: detected)");
  app.add_flag_callback("--no-header", [&s] { s.dialect.header = false; }, "the first row is data");
  add_character(app, "--separator", s.dialect.separator,
                {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"pipe", '|'}, {"space", ' '}},
                "comma, semicolon, tab, pipe or space (default: detected)");
  add_character(app, "--decimal", s.dialect.decimal, {{"point", '.'}, {"comma", ','}},
                "point or comma (default: detected)");

  app.option_defaults()->group("LIBSVM files");
  app.add_option_function<int>(
         "--first-index", [&s](int index) { s.dialect.first_index = FirstIndex{index}; },
         training ? "of the first feature: 0 or 1 (default: 0 if the file uses it)"
                  : "of the first feature: 0 or 1 (default: as in training)")
      ->type_name("N")
      ->check(CLI::Range(0, 1).description(""));
}

void add_model_options(CLI::App& app, LearnerSettings& s, bool tuning) {
  app.option_defaults()->group(
      tuning ? "Model (an X may be a list of values to try, such as 1,10,100)" : "Model");
  add_choice(app, "-l,--learner", s.learner, method_names,
             std::string("for classes: svc, nu-svc, hard-margin") + (tuning ? "" : ", perceptron") +
                 "\nfor a quantity: svr, nu-svr\n" +
                 (tuning ? "" : "for novelty, with no label: one-class, svdd\n") +
                 "(default: svc or svr, as the labels suggest)");
  add_choice(app, "-k,--kernel", s.kernel, kernel_names,
             fmt::format("{} (default: rbf)", fmt::join(kernel_names, ", ")));
  const auto add = [&](const char* flag, std::vector<double>& values, const std::string& help,
                       const char* usual, bool searched) {
    app.add_option(flag, values,
                   fmt::format("{} (default: {})", help, tuning && searched ? "searched" : usual))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("X");
  };
  add("-c,--cost", s.c, "C: more fits the rows more closely", "1", true);
  add("-g,--gamma", s.gamma, "more gives a wigglier model", "from the data", true);
  add("--nu", s.nu, "the share of rows allowed to be errors", "0.5", true);
  add("--epsilon", s.epsilon,
      "the error that svr ignores, in the label's standard\ndeviations unless --scale is none",
      "0.1", true);
  add("--degree", s.degree, "of the polynomial kernel", "3", false);
  add("--coef0", s.coef0, "the polynomial or sigmoid kernel's constant", "0", false);
  add_choice(app, "--scale", s.scale, scale_names,
             "auto (default), none, standard, range, unit-range, max-abs");
  add_choice(app, "--multiclass", s.multiclass, multiclass_names,
             "one-vs-one (default) or one-vs-all");
  add_list(app, "--class-weight", s.class_weights, "balanced, or LABEL=WEIGHT (may be repeated)")
      ->type_name("WEIGHT");
  app.add_flag("-p,--probabilities", s.probabilities,
               "calibrate, so that hinge predict can give probabilities");

  app.option_defaults()->group("Cross-validation");
  app.add_option("--folds", s.folds,
                 tuning ? "how many (default: 5)"
                        : "also estimate the score on new rows, with this many folds")
      ->type_name("N");
  add_choice(app, "--metric", s.metric, metric_names,
             "accuracy, balanced-accuracy, f1, auc, mse or r2");
  app.add_option("--seed", s.seed, "for dealing the rows into folds (default: 0)")->type_name("N");
  if (tuning) {
    app.add_flag("--no-refine", s.no_refine, "skip the fine search around the best point");
    app.add_flag("--no-race", s.no_race, "score every point on all rows, however many there are");
  } else {
    app.option_defaults()->group("Perceptron");
    add_choice(app, "--activation", s.activation, activation_names,
               "step (default), logistic or tanh");
    app.add_option("--learning-rate", s.learning_rate, "(default: 1)")
        ->type_name("X")
        ->check(number_from(1e-30));
    app.add_option("--max-passes", s.max_passes, "(default: 1000)")
        ->type_name("N")
        ->check(number_from(1));
    app.add_flag("--no-offset", s.no_offset, "keep the boundary through the origin");
  }

  app.option_defaults()->group("Effort");
  app.add_option("--tolerance", s.tolerance, "how near the optimum to stop (default: 0.001)")
      ->type_name("X");
  app.add_option("--max-seconds", s.max_seconds,
                 tuning ? "end the search by then, and train at its best point"
                        : "stop by then, with the model so far")
      ->type_name("X")
      ->check(number_from(0));
  app.add_option("--max-iterations", s.max_iterations, "for each machine")
      ->type_name("N")
      ->check(number_from(0));
  app.add_option("--cache-mb", s.cache_mb, "memory for kernel values (default: up to 1024)")
      ->type_name("X")
      ->check(number_from(0));
}

void add_threads(CLI::App& app, Settings& s) {
  app.add_option("--threads", s.threads, "how many to use (default: all)")
      ->type_name("N")
      ->check(CLI::Range(0, 4096).description(""));
}

void add_learning(CLI::App& app, Settings& s, bool tuning) {
  app.add_option("DATA", s.data, data_help)->required()->type_name("");
  app.add_option("-o,--output", s.output, "the model file to write")
      ->required()
      ->type_name("MODEL");
  app.add_option("--test", s.test, "score the model on this second file")->type_name("FILE");
  app.add_flag("--json", s.json, "print the summary as JSON");
  add_table_options(app, s, true);
  add_model_options(app, s.learning, tuning);
  add_threads(app, s);
  app.add_flag_callback(
      "--mpi", [&s] { s.mpi = true; },
      "share the work among MPI's ranks (default: if mpirun started hinge)");
  app.add_flag_callback("--no-mpi", [&s] { s.mpi = false; }, "work alone, even under mpirun");
}

void add_predict(CLI::App& app, Settings& s) {
  app.add_option("MODEL", s.model, model_help)->required()->type_name("");
  app.add_option("DATA", s.data, "a CSV, TSV or LIBSVM file (default: standard input)")
      ->type_name("");
  app.add_option("-o,--output", s.output, "write the predictions here, not to standard output")
      ->type_name("FILE");
  app.add_flag("-p,--probabilities", s.probabilities,
               "add each class's probability (train with -p first)");
  app.add_flag("-d,--decision-values", s.decision_values, "add each machine's decision value");
  app.add_flag("--json", s.json, "a JSON object a line, and the scores as JSON");
  add_threads(app, s);
  add_table_options(app, s, false);
  app.footer(
      "Columns are matched by name, in any order. If the label column is there, scores and a\n"
      "confusion matrix go to standard error. With -p or -d the output is CSV with a header.");
}

void add_plot(CLI::App& app, Settings& s) {
  app.add_option("MODEL", s.model, model_help)->required()->type_name("");
  auto* const data = app.add_option("DATA", s.data, "rows to draw on top")->type_name("");
  app.add_option("-o,--output", s.output, "the SVG file to write")->required()->type_name("FILE");
  app.add_flag("--grid", s.grid, "draw the search of hinge tune as a heat map")->excludes(data);
  app.add_option("--title", s.title, "the heading");
  add_table_options(app, s, false);
}

void add_export(CLI::App& app, Settings& s) {
  app.add_option("MODEL", s.model, model_help)->required()->type_name("");
  app.add_option("-o,--output", s.output, "the file to write; LIBSVM's scaling goes to FILE.range")
      ->required()
      ->type_name("FILE");
  app.add_option("--format", s.format, "c or libsvm (default: c if FILE ends in .h)")
      ->type_name("NAME")
      ->check(CLI::IsMember({"c", "libsvm"}).description(""));
  app.add_option("--prefix", s.prefix, "what the C header's names start with (default: model)")
      ->type_name("NAME");
  app.add_flag("--json", s.json, "print the summary as JSON");
}

}  // namespace

std::optional<int> parse_arguments(int count, char** words, Settings& settings) {
  CLI::App app("Support vector machines for tables and LIBSVM files.", "hinge");
  app.set_version_flag("--version", "hinge " HINGE_VERSION);
  app.get_formatter()->column_width(31);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(0, 1);
  const auto command = [&](Command which, const char* name, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->group("Commands")->callback([&settings, which] {
      settings.command = which;
    });
  };
  add_learning(command(Command::Train, "train", "train a model"), settings, false);
  add_learning(command(Command::Tune, "tune", "search for the best parameters, then train"),
               settings, true);
  add_predict(command(Command::Predict, "predict", "print a prediction for each row"), settings);
  CLI::App& inspect = command(Command::Inspect, "inspect", "describe a model");
  inspect.add_option("MODEL", settings.model, model_help)->required()->type_name("");
  inspect.add_flag("--json", settings.json, "print everything, as JSON");
  add_plot(command(Command::Plot, "plot", "draw a model of two features, or its search, as SVG"),
           settings);
  add_export(command(Command::Export, "export", "write a model as a C header, or for LIBSVM"),
             settings);
  app.footer(
      "Examples:\n"
      "  hinge tune flowers.csv --label species -o flowers.hinge\n"
      "  hinge predict flowers.hinge new.csv > predictions.csv\n"
      "  hinge train --help");
  try {
    app.parse(count, words);
    if (settings.command == Command::Predict && settings.data.empty()) settings.data = "-";
    if (!app.get_subcommands().empty()) return std::nullopt;
    print_aside(app.help());
    return 2;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    print_error(fmt::format("{}; see hinge {}--help", error.what(),
                            chosen.empty() ? "" : chosen[0]->get_name() + " "));
    return 2;
  }
}

}  // namespace hinge::cli
