"""Every row of the benchmark. Settings that a row leaves out are those of contenders.DEFAULTS."""

# fmt: off
from dataclasses import dataclass

import numpy as np

from contenders import (BUILTIN_RBF, C_SEARCH, FULL_SEARCH, GRID_SCRIPT, HINGE, LIBLINEAR, LIBSVM,
                        LIBSVM_READER, ONE_THREAD, ONEDAL, PANDAS, SKLEARN, SKLEARN_SPARSE, SKLEARN_THREADED,
                        programs)
from datasets import (chessboard, clusters, documents, fashion, many_classes, public, standardise, table,
                      test_input, waves)
from targets import (faster, few_fits, few_passes, fits_memory, fits_narrow, linear_from, memory_under, memory_within,
                     no_allocation, optimum, per_value, reads_at, same_optimum, same_score, scales, share_of_peak)


class Row:
    """`peers` come in the order in which they are tried: the likely fastest first."""

    def __init__(self, name, title, data, peers, *targets, hinge=HINGE, **settings):
        self.name, self.title, self.data, self.peers = name, title, data, peers
        self.targets, self.hinge = targets, hinge
        self.settings = settings | {"time_pass": few_passes in targets}


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    rows: list[Row]
    mean_target: float | None = None  # for the geometric mean of the speed-ups


def program(name, title, data, *commands):
    """The same command lines for hinge's programs and for LIBSVM's."""
    return Row(name, title, data, [programs("LIBSVM", "libsvm", *commands)], faster(1),
               hinge=programs("hinge", "hinge", *commands), work="program")


def raced(name, title, data, *targets, peers=(FULL_SEARCH,), **settings):
    return Row(f"tune-{name}", title, data, peers, *targets, work="tune", **settings)


def halved(name, title, data, peer):
    return Row(f"halving-{name}", title, data, [peer], faster(20), same_score, work="tune", scale=False)


def log_price(price):
    return standardise(np.log(price))


a9a, w8a, letter, shuttle = map(public, ("a9a", "w8a", "letter", "shuttle"))
reuters, sector, abalone = map(public, ("reuters", "sector", "abalone"))
svmguide1, cpusmall = public("svmguide1").scaled(), public("cpusmall").scaled()
german, splice = public("german").standardised(), public("splice").standardised()
phishing, ijcnn1 = public("phishing"), public("ijcnn1")
skin, sleep = table("skin.csv.gz", "skin"), table("sleep.tsv.gz", "target", sep="\t")
kddcup = table("kddcup.csv.gz", 41, lambda kind: kind == "normal.", header=None)
diamonds = table("diamonds.csv.gz", "price", log_price)
credit = table("credit_data.csv.gz", "Status", lambda status: status == "bad")
lending = table("lending_club.csv.gz", "Class", lambda kind: kind == "bad")
noisy = clusters(250_000, features=18, spread=0.9, shares=[0.6, 0.4])
letter2 = letter.against_rest(range(1, 14))
fashion2 = fashion.against_rest([0, 2, 3, 5, 8])
overlap = clusters(10_000, spread=0.9)
# Small, since scikit-learn computes every kernel value, for the test part too.
shirts = fashion.only([0, 6]).first(4000).tested_on(1000)
a9a_part = a9a.first(5000).tested_on(1000)

ALL = [*ONEDAL, LIBSVM, SKLEARN]
SMALL = [LIBSVM, *ONEDAL, SKLEARN]
PRECOMPUTING = [SKLEARN_SPARSE, SKLEARN_THREADED]
FASHION = {"c": 10, "gamma": 0.0102}
LETTER = {"c": 16, "gamma": 4}
SVM_TRAIN = "svm-train -q -c 16 -g 4 -m {cache_mb} train.svm model"
HINGE_TRAIN = programs("hinge", "hinge", "hinge train train.svm -o model -c 16 --gamma 4 --scale none")
HINGE_PREDICT = programs("hinge", "hinge", "hinge train test.csv -o model --kernel linear", "hinge predict model train.csv")

SECTIONS = [
    Section("kernel", "Kernel training", mean_target=16, rows=[
        Row("svmguide1", "svmguide1 scaled, C 2, γ 2", svmguide1, SMALL, faster(4), c=2, gamma=2),
        Row("letter", "letter, C 16, γ 4", letter, SMALL, faster(4), **LETTER),
        Row("letter-binary", "letter, classes 1–13 against the rest", letter2, ALL, faster(4), **LETTER),
        Row("shuttle", "shuttle, C 1024, γ 8", shuttle, SMALL, faster(4), c=1024, gamma=8),
        Row("a9a", "a9a, C 1, γ 0.05", a9a, ALL, faster(4), few_passes, gamma=0.05),
        Row("a9a-nu", "a9a, ν 0.4, γ 0.05", a9a, ALL, faster(4), few_passes, method="nu", nu=0.4, gamma=0.05),
        Row("w8a", "w8a, C 8, γ 0.05", w8a, ALL, faster(4), few_passes, c=8, gamma=0.05),
        Row("reuters", "reuters, C 4, γ 1", reuters, ALL, faster(4), c=4),
        Row("sector", "sector, C 16, γ 0.25", sector, SMALL, faster(4), c=16, gamma=0.25),
        Row("abalone", "abalone, ε-SVR, C 32, γ 1, ε 0.1", abalone, ALL, faster(4), method="svr", c=32),
        Row("fashion-10k", "Fashion-MNIST, 10,000 rows, C 10, γ 0.0102", fashion.first(10_000), ALL, faster(4), **FASHION),
        Row("fashion-binary", "Fashion-MNIST, 20,000 rows, two classes", fashion2.first(20_000), ALL, faster(4), **FASHION),
        Row("fashion-60k", "Fashion-MNIST, all 60,000 rows", fashion, [*ONEDAL, SKLEARN], faster(4), **FASHION),
        Row("german", "german, C 4, γ 0.06", german, ALL, faster(4), c=4, gamma=0.06),
        Row("splice", "splice, C 4, γ 0.0167", splice, ALL, faster(4), c=4, gamma=0.0167),
        Row("phishing", "phishing, C 8, γ 0.5", phishing, ALL, faster(4), c=8, gamma=0.5),
        Row("ijcnn1", "ijcnn1, C 32, γ 2", ijcnn1, ALL, faster(4), few_passes, c=32, gamma=2),
        Row("skin", "skin, C 10, γ 0.33", skin, SMALL, faster(4), few_passes, c=10, gamma=0.33),
        Row("kddcup", "kddcup, normal against the rest, C 10, γ 0.036", kddcup, ALL, faster(4), few_passes, c=10, gamma=0.036),
        Row("diamonds", "diamonds, ε-SVR, C 4, γ 0.12, ε 0.1", diamonds, ALL, faster(4), few_passes, method="svr", c=4, gamma=0.12),
        Row("sleep", "sleep, five classes, C 1, γ 0.077", sleep, ALL, faster(4), gamma=0.077),
        Row("noisy", "250,000 noisy generated rows, C 1, γ 0.056", noisy, ONEDAL[:1], faster(4), few_passes, gamma=0.056),
    ]),
    Section("aside", "Tables that the solver was not tuned on", [
        Row("svmguide3", "svmguide3, C 32, γ 0.045", public("svmguide3").standardised(), ALL, faster(4), c=32, gamma=0.045),
        Row("credit", "credit_data, C 4, γ 0.04", credit, ALL, faster(4), c=4, gamma=0.04),
        Row("lending", "lending_club, C 4, γ 0.025", lending, ALL, faster(4), c=4, gamma=0.025),
        Row("ames", "ames, ε-SVR, C 4, γ 0.01, ε 0.1", table("ames.csv.gz", "Sale_Price", log_price, keep_default_na=False), ALL, faster(4), method="svr", c=4, gamma=0.01),
    ]),
    Section("other-kernels", "Other kernels", [
        Row("rational-dense", "a user's rational quadratic, letter, two classes", letter2, [BUILTIN_RBF], per_value(1.3), kernel="rational", count_values=True, **LETTER),
        Row("rational-sparse", "a user's rational quadratic, a9a, 16,000 rows", a9a.first(16_000), [BUILTIN_RBF], per_value(1.3), kernel="rational", count_values=True, gamma=0.05),
        Row("sum-dense", "a sum of two RBF kernels, letter, two classes", letter2, [BUILTIN_RBF], per_value(2.2), kernel="sum", count_values=True, **LETTER),
        Row("sum-sparse", "a sum of two RBF kernels, a9a, 16,000 rows", a9a.first(16_000), [BUILTIN_RBF], per_value(2.2), kernel="sum", count_values=True, gamma=0.05),
        Row("laplacian-dense", "Laplacian, Fashion-MNIST, 4,000 shirts and T-shirts", shirts, PRECOMPUTING, faster(5), same_optimum, kernel="laplacian", c=10, gamma=0.005),
        Row("laplacian-sparse", "Laplacian, a9a, 5,000 rows", a9a_part, PRECOMPUTING, faster(5), same_optimum, kernel="laplacian", gamma=0.05),
        Row("chi-squared-dense", "chi-squared, Fashion-MNIST, 4,000 shirts and T-shirts", shirts, [SKLEARN_THREADED], faster(5), same_optimum, kernel="chi-squared", c=10, gamma=0.01),
        Row("chi-squared-sparse", "chi-squared, a9a, 5,000 rows", a9a_part, [SKLEARN_THREADED], faster(5), same_optimum, kernel="chi-squared", gamma=0.05),
        Row("intersection-dense", "intersection, Fashion-MNIST, 4,000 shirts and T-shirts", shirts, PRECOMPUTING, faster(5), same_optimum, kernel="intersection", c=0.1),
        Row("intersection-sparse", "intersection, a9a, 5,000 rows", a9a_part, PRECOMPUTING, faster(5), same_optimum, kernel="intersection", c=0.1),
    ]),
    Section("linear", "Linear kernel", [
        Row("linear-a9a", "a9a, C 1", a9a, ALL, faster(15), kernel="linear"),
        Row("linear-a9a-gap", "a9a, C 1, to the same duality gap", a9a, [LIBLINEAR], faster(0.5), kernel="linear"),
        Row("linear-250k", "250,000 rows of 100 non-zeros, C 1", documents(250_000), [LIBLINEAR], faster(0.5), kernel="linear"),
        Row("linear-1m", "a million such rows", documents(1_000_000), [LIBLINEAR], faster(0.5), linear_from("linear-250k"), kernel="linear"),
        Row("linear-unscaled", "unscaled-overlap.svm, C 100", test_input("hard/unscaled-overlap.svm"), [LIBSVM], optimum(-2918.8147), kernel="linear", c=100),
    ]),
    Section("predict", "Batch prediction", [
        Row("predict-letter", "letter, 26 classes", letter.first(8000), ALL, faster(3), work="predict", **LETTER),
        Row("predict-fashion", "Fashion-MNIST, ten classes", fashion.first(5000), [*ONEDAL, SKLEARN], faster(3), work="predict", **FASHION),
        Row("predict-a9a", "a9a, sparse", a9a.first(10_000), ALL, faster(3), work="predict", gamma=0.05),
        Row("predict-reuters", "reuters, sparse text", reuters, ALL, faster(3), work="predict", c=4),
        Row("predict-svmguide1", "svmguide1, binary, 4 features", svmguide1, ALL, faster(2), work="predict", c=2, gamma=2),
        Row("predict-clusters", "generated, binary, 20 features", overlap, ALL, faster(2), work="predict", gamma=0.05),
        Row("predict-peak", "Fashion-MNIST, binary", fashion2.first(20_000), ONEDAL[:1], share_of_peak(0.8), work="predict", **FASHION),
    ]),
    Section("one", "One sample at a time, over the test part", [
        Row("one-svmguide1", "svmguide1", svmguide1, [LIBSVM], faster(3), no_allocation, work="predict_one", c=2, gamma=2),
        Row("one-letter", "letter, 26 classes", letter.first(4000), [LIBSVM], faster(3), no_allocation, work="predict_one", **LETTER),
        Row("one-a9a", "a9a, sparse", a9a.first(3000), [LIBSVM], faster(3), no_allocation, work="predict_one", gamma=0.05),
        Row("one-clusters", "generated, 20 features", overlap.first(2000), [LIBSVM], faster(3), no_allocation, work="predict_one", gamma=0.05),
    ]),
    Section("tiny", "100 rows, in a loop", [
        Row("tiny-dense", "generated, 4 features", clusters(100, features=4), [LIBSVM], faster(2), c=10),
        Row("tiny-classes", "generated, 20 features, 3 classes", clusters(100, classes=3, spread=0.9), [LIBSVM], faster(2), gamma=0.05),
        Row("tiny-sparse", "a9a", a9a.first(100), [LIBSVM], faster(2), gamma=0.05),
        Row("tiny-svr", "generated, ε-SVR", waves(100), [LIBSVM], faster(2), method="svr", gamma=0.25),
    ]),
    Section("read", "Reading a LIBSVM file", [
        Row("read-fashion", "Fashion-MNIST, 10,000 rows", fashion.first(10_000), [LIBSVM_READER], faster(4), reads_at(300), work="read"),
        Row("read-sector", "sector", sector, [LIBSVM_READER], faster(4), reads_at(300), work="read"),
        Row("read-w8a", "w8a", w8a, [LIBSVM_READER], faster(4), reads_at(300), work="read"),
    ]),
    Section("threads", "Threads", [
        Row("threads-a9a", "a9a", a9a, [ONE_THREAD], faster(1.7), scales, gamma=0.05),
        Row("threads-binary", "Fashion-MNIST, 20,000 rows, two classes", fashion2.first(20_000), [ONE_THREAD], faster(1.7), scales, **FASHION),
        Row("threads-classes", "Fashion-MNIST, 20,000 rows, ten classes", fashion.first(20_000), [ONE_THREAD], faster(1.7), scales, **FASHION),
    ]),
    Section("memory", "Memory, with a 100 MB cache", [
        Row("memory-sparse", "w8a", w8a, [], fits_memory, c=8, gamma=0.05, cache_mb=100),
        Row("memory-narrow", "skin", skin, [], fits_narrow, c=10, gamma=0.33, cache_mb=100),
        Row("memory-binary", "Fashion-MNIST, 10,000 rows, two classes", fashion2.first(10_000), [], fits_memory, cache_mb=100, **FASHION),
        Row("memory-classes", "Fashion-MNIST, 20,000 rows, ten classes", fashion.first(20_000), [], fits_memory, cache_mb=100, **FASHION),
    ]),
    Section("grid", "Grid search: 11 values of C, 10 of γ, 5 folds", [
        Row("grid-svmguide1", "svmguide1 scaled", svmguide1, [GRID_SCRIPT, SKLEARN], faster(20), work="grid"),
        Row("grid-classes", "letter, 1,000 rows, 26 classes", letter.first(1000), [GRID_SCRIPT, SKLEARN], faster(15), work="grid"),
        Row("grid-regression", "cpusmall scaled, 1,000 rows, ε 1", cpusmall.first(1000), [GRID_SCRIPT, SKLEARN], faster(10), work="grid", method="svr", epsilon=1),
    ]),
    Section("tune-large", "The default search, on 20,000 rows or more", [
        raced("a9a", "a9a", a9a, few_fits, same_score),
        raced("w8a", "w8a, three quarters", w8a.split(), few_fits, same_score),
        raced("shuttle", "shuttle", shuttle, few_fits, same_score),
        raced("ijcnn1", "ijcnn1", ijcnn1, few_fits, same_score),
        raced("skin", "skin, three quarters", skin.split(), few_fits, same_score),
        raced("kddcup", "kddcup, normal against the rest, three quarters", kddcup.split(), few_fits, peers=[]),
        raced("diamonds", "diamonds, ε-SVR, three quarters", diamonds.split(), few_fits, peers=[], method="svr"),
        raced("sleep", "sleep, three quarters", sleep.split(), few_fits, peers=[]),
    ]),
    Section("tune-small", "The default search, on smaller sets", [
        raced("letter", "letter, 8,000 rows", letter.first(8000), same_score),
        raced("letter-binary", "letter, two classes, 8,000 rows", letter2.first(8000), same_score),
        raced("phishing", "phishing, three quarters", phishing.split(), same_score),
        raced("lending", "lending_club, three quarters", lending.split(), same_score),
        raced("cpusmall", "cpusmall, ε-SVR, three quarters", cpusmall.split(), same_score, method="svr"),
        raced("fashion", "Fashion-MNIST, 5,000 rows", fashion.first(5000), same_score),
        raced("chessboard", "a chessboard of 10 × 10, 6,000 generated rows", chessboard(6000), same_score),
        raced("rare", "one row in 50 positive, 8,000 generated rows", clusters(8000, spread=0.5, shares=[0.98, 0.02]), same_score),
        raced("overlap", "6,000 noisy generated rows", clusters(6000, spread=0.9), same_score),
        raced("waves", "ε-SVR, 5,000 generated rows", waves(5000), same_score, method="svr"),
    ]),
    Section("tune-nu", "The default search of ν, against that of C", [
        raced("nu-german", "german", german, faster(0.5), peers=[C_SEARCH], method="nu"),
        raced("nu-svmguide1", "svmguide1", svmguide1, faster(0.5), peers=[C_SEARCH], method="nu"),
        raced("nu-a9a", "a9a", a9a, faster(0.5), peers=[C_SEARCH], method="nu"),
        raced("nu-linear", "a9a, linear", a9a, faster(0.5), peers=[C_SEARCH], method="nu", kernel="linear"),
    ]),
    Section("halving", "The default search, against HalvingGridSearchCV", [
        halved("a9a", "a9a", a9a, ONEDAL[0]),
        halved("ijcnn1", "ijcnn1", ijcnn1, ONEDAL[0]),
        halved("shuttle", "shuttle", shuttle, SKLEARN),
    ]),
    Section("wide", "Everything else", [
        Row("hard", "hard margin (peers: C 10⁶), Fashion-MNIST, two classes", fashion2.first(4000), ALL, faster(3), method="hard", c=1e6, gamma=0.02),
        Row("nu", "ν 0.3, generated", overlap, ALL, faster(1), method="nu", nu=0.3, gamma=0.05),
        Row("one-vs-all", "one-versus-all, Fashion-MNIST", fashion.first(4000), [*ONEDAL, SKLEARN], faster(1), one_vs_all=True, **FASHION),
        Row("svr", "ε-SVR, cpusmall scaled", cpusmall, ALL, faster(1), method="svr", c=64, epsilon=1),
        Row("nu-svr", "ν-SVR, generated", waves(5000), ALL, faster(1), method="nu_svr", gamma=0.25),
        Row("one-class", "one-class, ν 0.1, generated", overlap, [LIBSVM, SKLEARN], faster(1), method="one_class", nu=0.1, gamma=0.05),
        Row("polynomial", "cubic kernel, generated", overlap, ALL, faster(1), kernel="poly", gamma=0.05, coef0=1),
        Row("sigmoid", "sigmoid kernel, a9a", a9a.first(10_000), ALL, faster(1), kernel="sigmoid", gamma=0.01),
        Row("precomputed", "precomputed kernel, generated", overlap.first(4000).gram(0.05), [SKLEARN], faster(3), kernel="precomputed", c=10),
        Row("lambda", "Laplacian kernel as a lambda, generated", overlap.first(5000), [SKLEARN], faster(3), kernel="lambda", gamma=0.05),
        Row("c-1e4", "C 10⁴, generated", clusters(4000, features=6, spread=0.4), SMALL, faster(1), c=1e4, gamma=0.2),
        Row("c-1e6", "C 10⁶, generated", clusters(1000, features=6, spread=0.4), SMALL, faster(1), c=1e6, gamma=0.2),
        Row("stiff", "abalone, ε-SVR, C 32,768, γ 8, on one core", abalone, [], method="svr", c=32768, gamma=8, threads=1),
        Row("gamma-small", "γ 10⁻⁵, generated", overlap, ALL, faster(1), c=100, gamma=1e-5),
        Row("gamma-large", "γ 100, generated", overlap.first(6000), ALL, faster(1), gamma=100),
        Row("imbalance", "one row in 200 positive, generated", clusters(40_000, spread=0.9, shares=[0.995, 0.005]), ALL, faster(1), c=10, gamma=0.05),
        Row("small-cache", "a 1 MB cache, Fashion-MNIST, two classes", fashion2.first(6000), ALL, faster(3), cache_mb=1, **FASHION),
        Row("200k", "200,000 rows, generated", clusters(200_000, spread=0.45), ALL, faster(1), gamma=0.05),
        Row("calibration", "probabilities, generated", overlap.first(5000), ALL, faster(1), work="calibrate", gamma=0.05),
        Row("calibration-classes", "probabilities, letter", letter.first(4000), SMALL, faster(1), work="calibrate", **LETTER),
        Row("perceptron", "perceptron, 20 passes, Fashion-MNIST, two classes", fashion2.first(20_000), [SKLEARN], faster(1), work="perceptron"),
        Row("perceptron-sparse", "perceptron, 20 passes, a9a", a9a, [SKLEARN_SPARSE, SKLEARN], faster(1), work="perceptron"),
    ]),
    Section("classes", "Many classes, of 5 rows and 16 features each", [
        Row("classes-train", "1,000 classes", many_classes(1000), [LIBSVM], faster(3), memory_within(2), gamma=0.0625, verify=False),
        Row("classes-predict", "predicting 500 rows with that model", many_classes(1000), [LIBSVM], faster(3), memory_within(2), work="predict", gamma=0.0625),
        Row("classes-4000", "4,000 classes: training, saving, loading and predicting 500 rows", many_classes(4000), [], memory_under(3 * 2**30), work="round_trip", gamma=0.0625),
    ]),
    Section("files", "Model files and programs", [
        Row("save", "saving a Fashion-MNIST model", fashion.first(1500), [LIBSVM], faster(1), work="save", **FASHION),
        Row("load", "loading it", fashion.first(1500), [LIBSVM], faster(1), work="load", **FASHION),
        Row("save-small", "saving a model of svmguide1", svmguide1, [LIBSVM], faster(1), work="save", c=2, gamma=2),
        Row("load-small", "loading it", svmguide1, [LIBSVM], faster(1), work="load", c=2, gamma=2),
        program("svm-train", "svm-train, letter", letter.first(6000), SVM_TRAIN),
        program("svm-train-small", "svm-train, 200 generated rows", clusters(200, features=4), SVM_TRAIN),
        program("svm-predict", "svm-predict, letter", letter.first(6000), SVM_TRAIN, "svm-predict test.svm model labels"),
        program("svm-scale", "svm-scale, shuttle", shuttle, "svm-scale -l 0 train.svm"),
        Row("hinge-train", "hinge train against svm-train, letter", letter.first(6000), [programs("LIBSVM", "libsvm", SVM_TRAIN)], faster(1), hinge=HINGE_TRAIN, work="program"),
        Row("csv", "hinge predict, linear, on 300,000 CSV rows, against only reading them", clusters(300_000), [PANDAS], faster(1), hinge=HINGE_PREDICT, work="read_csv"),
    ]),
]

QUICK = ["fashion-10k", "predict-fashion", "predict-clusters", "one-clusters", "tiny-dense",
         "read-fashion", "memory-binary", "nu", "nu-svr", "polynomial",
         "svmguide1", "letter-binary", "reuters", "abalone"]
