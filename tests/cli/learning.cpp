#include "cli/workspace.hpp"

namespace hinge::test {

TEST_CASE_METHOD(Workspace, "inspect shows the square's known solution") {
  out("hinge train - -o m -k linear -c 0.2 --scale none --tolerance 1e-8", square);
  const json model = report("hinge inspect m");
  CHECK(model["classes"] == json{"-1", "1"});
  CHECK(model["support_vectors"] == 4);
  CHECK(model["status"] == "converged");
  CHECK_THAT(model["objective"], WithinAbs(-0.48, 1e-6));
  CHECK_THAT(model["machines"][0]["margin_width"], WithinAbs(2.5, 1e-6));
  CHECK(model["weights"][0]["feature"] == "x");
  CHECK_THAT(model["weights"][0]["weight"], WithinAbs(0.8, 1e-6));
}

TEST_CASE_METHOD(Workspace, "inspect shows w and b in the units of the data") {
  // Scaled to unit variance, the band's normal in raw units is (3, 3) - (1, 1) over the columns'
  // variances, 14/9 and 8/9. That makes w = (2/11, 7/22) * 2, and g = -1 at (1, 1) makes b = -2.
  out("hinge train - -o m -k linear -l hard-margin --tolerance 1e-9",
      "a,b,y\n3,3,1\n4,3,1\n1,1,-1\n");
  const json model = report("hinge inspect m");
  CHECK(model["weights"][0]["feature"] == "b");
  CHECK_THAT(model["weights"][0]["weight"], WithinAbs(7.0 / 11, 1e-6));
  CHECK_THAT(model["weights"][1]["weight"], WithinAbs(4.0 / 11, 1e-6));
  CHECK_THAT(model["machines"][0]["bias"], WithinAbs(-2, 1e-6));
}

TEST_CASE_METHOD(Workspace, "inspect shows a ball's centre in the units of the data") {
  out("hinge train - -o m -k linear -l svdd --nu 0.01 --tolerance 1e-9", "a,b\n10,5\n12,5\n30,5\n");
  const json centre = report("hinge inspect m")["centre"];
  CHECK_THAT(centre[0]["value"], WithinAbs(20, 1e-6));
  CHECK_THAT(centre[1]["value"], WithinAbs(5, 1e-6));
}

TEST_CASE_METHOD(Workspace, "inspect shows a linear model whose w is zero") {
  out("hinge train - -o m -k linear", "a,y\n1,p\n1,q\n2,p\n2,q\n");
  CHECK(report("hinge inspect m")["weights"].empty());
}

TEST_CASE_METHOD(Workspace, "Every form of a LIBSVM file is taken for one") {
  for (const auto& file : std::filesystem::directory_iterator(input_path("same"))) {
    INFO(file.path());
    out("hinge train - -o m -c 10 -g 0.5 --scale none --tolerance 1e-7", read_file(file.path()));
    CHECK_THAT(report("hinge inspect m")["objective"], WithinAbs(-3.234130, 1e-5));
  }
}

TEST_CASE_METHOD(Workspace, "Each name reaches its learner, kernel and scaling") {
  write("classes.csv", lattice(120, false));
  write("quantity.csv", lattice(120, true));
  for (const std::string name : {"svc", "nu-svc", "hard-margin", "perceptron"}) {
    const json summary = report("hinge train classes.csv --test classes.csv -o m -l " + name);
    CHECK(summary["learner"]["name"] == name);
    CHECK(summary["test"]["accuracy"] > 0.9);
  }
  CHECK(report("hinge inspect m")["machines"][0].contains("passes"));
  for (const std::string name : {"svr", "nu-svr"}) {
    const json summary = report("hinge train quantity.csv --test quantity.csv -o m -l " + name);
    CHECK(summary["learner"].contains("nu") == (name == "nu-svr"));
    CHECK(summary["test"]["r_squared"] > 0.95);
  }
  for (const std::string name : {"one-class", "svdd"}) {
    CHECK(report("hinge train classes.csv --ignore y -o m -l " + name)["features"] == 2);
    CHECK(report("hinge inspect m")["machines"][0].contains("radius") == (name == "svdd"));
    CHECK(out("hinge predict m", "a,b\n500,9000\n") == "-1\n");
  }
  CHECK(report("hinge train classes.csv -o m -k polynomial --degree 2")["kernel"]["degree"] == 2);
  CHECK(report("hinge train classes.csv -o m -k sigmoid --coef0 -1")["kernel"]["coef0"] == -1);

  // With points at 2 and 6, the margin is as wide as their distance after scaling.
  for (const auto& [scale, width] : {std::pair{"none", 4.0},
                                     {"standard", 2},
                                     {"range", 2},
                                     {"unit-range", 1},
                                     {"max-abs", 2.0 / 3}}) {
    out(std::string("hinge train - -o m -k linear -l hard-margin --scale ") + scale,
        "x,y\n2,p\n6,q\n");
    CHECK_THAT(report("hinge inspect m")["machines"][0]["margin_width"], WithinAbs(width, 1e-3));
  }
}

TEST_CASE_METHOD(Workspace, "A precomputed kernel is read as LIBSVM writes it") {
  out("hinge train - -o m -k precomputed -c 10", "1 0:1 1:1 2:-1\n-1 0:2 1:-1 2:1\n");
  const json row = json::parse(out("hinge predict m -d --json", "0:0 1:3 2:-3\n"));
  CHECK_THAT(row["decision_values"]["1 vs -1"], WithinAbs(3, 1e-3));
}

TEST_CASE_METHOD(Workspace, "Weights decide between rows that conflict") {
  write("t.csv", "x,n,y\n1,1,p\n1,5,q\n9,1,p\n");
  const auto verdict = [&](const std::string& options) {
    out("hinge train t.csv -o m " + options);
    return out("hinge predict m", "x\n1\n");
  };
  CHECK(verdict("--weight n") == "q\n");
  CHECK(verdict("--ignore n --class-weight q=9") == "q\n");
  CHECK(verdict("--ignore n --class-weight p=9") == "p\n");
}

TEST_CASE_METHOD(Workspace, "A quantity is not silently taken for classes") {
  write("t.csv", lattice(200, true));
  CHECK(report("hinge train t.csv -o m")["model"] == "regressor");
  CHECK_THAT(refusal("hinge train t.csv -o m -p"), ContainsSubstring("does not apply to the svr"));
  CHECK_THAT(refusal("hinge train t.csv -o m -l svc"), ContainsSubstring("too many for classes"));
  std::string counts = "x,y\n";
  for (int i = 0; i < 1200; ++i) counts += std::to_string(i) + ',' + std::to_string(i % 200) + '\n';
  CHECK_THAT(refusal("hinge train - -o m", counts),
             ContainsSubstring("--learner svr or --learner svc"));
  CHECK_THAT(refusal("hinge train - -o m -l svr", fruit),
             ContainsSubstring("regression needs numbers"));
}

TEST_CASE_METHOD(Workspace, "No option is silently ignored") {
  write("t.csv", fruit);
  for (const std::string options :
       {"-k linear -g 1", "-l svc --nu 0.3", "-l hard-margin -c 1", "--degree 2", "--no-offset",
        "-l perceptron -k rbf", "--metric f1"}) {
    CHECK_THAT(refusal("hinge train t.csv -o m " + options), ContainsSubstring("does not apply"));
  }
  CHECK_THAT(refusal("hinge train t.csv -o m -c 1,2"), ContainsSubstring("hinge tune"));
  CHECK_THAT(refusal("hinge train t.csv -o m -k gauss"), ContainsSubstring("rbf"));
  CHECK_THAT(refusal("hinge"), ContainsSubstring("predict"));
}

TEST_CASE_METHOD(Workspace, "tune refits at its best point, and scores as train --folds does") {
  write("t.csv", lattice(120, false));
  const json tuned = report("hinge tune t.csv -o tuned -c 0.001,30 -g 0.5,500 --no-refine");
  CHECK(tuned["cross_validation"]["points_tried"] == 4);
  const json trained = report("hinge train t.csv -o trained -c 30 -g 0.5 --folds 5");
  CHECK(tuned["cross_validation"]["accuracy"] == trained["cross_validation"]["accuracy"]);
  CHECK(out("hinge predict tuned t.csv -d") == out("hinge predict trained t.csv -d"));
}

TEST_CASE_METHOD(Workspace,
                 "Probabilities do not undo class weights, and the score is the saved model's") {
  std::filesystem::copy_file(data_path("tables/lending_club.csv.gz"), *this / "t.gz");
  out("gzip -dc t.gz > t.csv");
  const std::string train =
      "hinge train t.csv --label Class -c 0.3 -g 0.005 --folds 5 "
      "--metric balanced-accuracy --class-weight balanced";
  const json plain = report(train + " -o plain");
  const json calibrated = report(train + " -o calibrated -p --test t.csv");
  CHECK((out("hinge predict calibrated t.csv") == out("hinge predict plain t.csv")));
  CHECK(calibrated["cross_validation"] == plain["cross_validation"]);
  const json bad_loans = calibrated["test"]["confusion_matrix"]["counts"][0];
  CHECK(bad_loans[0] > 2 * bad_loans[1].get<int>());
}

TEST_CASE_METHOD(Workspace, "With probabilities, the printed score is of the most probable class") {
  // At a tiny C the machine always votes for the common class, but its values still rank the rows,
  // and so calibration tells the two apart.
  std::string text = "x,y\n";
  for (int i = 0; i < 100; ++i)
    text += std::to_string(i < 70 ? i : i + 100) + (i < 70 ? ",p\n" : ",q\n");
  write("t.csv", text);
  for (const std::string command : {"train --folds 5", "tune --no-refine"}) {
    const std::string line = "hinge " + command + " t.csv -o m -k linear -c 0.001 --test t.csv";
    CHECK(report(line)["cross_validation"]["accuracy"] == 0.7);
    const json calibrated = report(line + " -p");
    CHECK(calibrated["test"]["accuracy"] == 1);
    CHECK(calibrated["cross_validation"]["accuracy"] == 1);
  }
  CHECK(report("hinge inspect m")["cross_validation"]["accuracy"] == 1);
}

TEST_CASE_METHOD(Workspace, "The defaults do well on public data") {
  std::filesystem::create_directory_symlink(
      std::filesystem::absolute(data_path("svmguide1")).parent_path(), *this / "data");
  CHECK(report("hinge train data/svmguide1 -o m --test data/svmguide1.t")["test"]["accuracy"] >=
        0.96);
  CHECK(report("hinge train data/reuters -o m --test data/reuters.t")["test"]["accuracy"] >= 0.96);
  out("hinge tune data/svmguide1 -o m");
  CHECK(json::parse(run("hinge predict m data/svmguide1.t --json").err)["accuracy"] >= 0.965);
  for (const std::string factor : {"1", "1000"}) {
    out("awk '{ $1 *= " + factor + R"(; print > (NR <= 6000 ? "first" : "rest") }' data/cpusmall)");
    CHECK(report("hinge train first -o m -l svr --test rest")["test"]["r_squared"] >= 0.93);
  }
}

}  // namespace hinge::test
