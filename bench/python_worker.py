"""The contenders that Python drives: scikit-learn, oneDAL, LIBSVM's grid script, and programs."""

import contextlib
import io
import logging
import os
import shlex
import subprocess
import sys
import warnings
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas
import sklearn.svm
import sklearnex.svm
from scipy import sparse
from sklearn.base import clone
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier

from checks import kernel_matrix
from harness import Harness, memory, read_part

PEERS = Path(sys.prefix, "bin")
PROGRAMS = Path(__file__).resolve().parents[1] / "build-bench/bin"


class RefuseFallback(logging.Handler):
    """scikit-learn-intelex hands what oneDAL cannot do to scikit-learn, and only logs it."""

    def emit(self, record):
        if "fallback" in record.getMessage():
            sys.exit("falls back to scikit-learn")


def estimator(job):
    svm = sklearnex.svm if job["library"] == "onedal" else sklearn.svm
    if job["work"] == "perceptron":
        return Perceptron(max_iter=job["passes"], tol=None, shuffle=False)
    name, own = {
        "soft": ("SVC", {"C": job["c"]}),
        "hard": ("SVC", {"C": job["c"]}),
        "nu": ("NuSVC", {"nu": job["nu"]}),
        "svr": ("SVR", {"C": job["c"], "epsilon": job["epsilon"]}),
        "nu_svr": ("NuSVR", {"C": job["c"], "nu": job["nu"]}),
        "one_class": ("OneClassSVM", {"nu": job["nu"]}),
    }[job["method"]]
    own |= {key: job[key] for key in ("kernel", "gamma", "degree", "coef0")}
    if job["kernel"] in ("lambda", "laplacian", "chi-squared", "intersection"):
        # Given a function, fit computes the whole matrix and trains on it as a precomputed kernel.
        own["kernel"] = partial(kernel_matrix, job, threads=job["matrix_threads"])
    if job["work"] == "calibrate":
        own["probability"] = True
    model = getattr(svm, name)(tol=job["tolerance"], cache_size=job["cache_mb"], **own)
    if job["one_vs_all"]:
        return OneVsRestClassifier(model, n_jobs=job["threads"] if svm is sklearn.svm else None)
    return model


def load(name, job):
    x, y = read_part(name)
    if sparse.issparse(x) and not job["sparse"]:
        x = x.toarray()
    return x.astype(job["precision"], copy=False), y


def solution_of(model):
    coefficients = model.dual_coef_
    return {
        "rows": model.support_,
        "coefficients": coefficients.toarray() if sparse.issparse(coefficients) else coefficients,
        "classes": getattr(model, "classes_", None),
    }


def one_vs_rest_machines(model):
    solutions = zip(model.classes_, map(solution_of, model.estimators_))
    return [
        {"rows": each["rows"], "coefficients": each["coefficients"][0], "positive": label}
        for label, each in solutions
    ]


def warm_up(model, job):
    """Loads the library's code and starts its threads before the clock does."""
    x = np.random.default_rng(1).random((60, 60), job["precision"])
    x = x @ x.T / 60
    clone(model).fit(x, np.arange(60) % 3).predict(x)


def folds_of(job):
    folds = KFold if job["method"] == "svr" else StratifiedKFold
    return folds(job["folds"], shuffle=True, random_state=1)


def grid_search(model, job):
    grid = {"C": job["cs"], "gamma": job["gammas"]}
    scoring = "neg_mean_squared_error" if job["method"] == "svr" else "accuracy"
    return GridSearchCV(model, grid, scoring=scoring, cv=folds_of(job), n_jobs=job["threads"])


def halving_search(model, job, x):
    """Over the coarse grid of hinge's full search for a classifier. oneDAL has its own threads."""
    dense = x.toarray() if sparse.issparse(x) else x
    grid = {
        "C": 2.0 ** np.arange(-3, 8, 2),
        "gamma": 2.0 ** np.arange(-6, 3, 2) / dense.var(axis=0, dtype=float).sum(),
    }
    jobs = job["threads"] if job["library"] == "sklearn" else None
    return HalvingGridSearchCV(
        model, grid, cv=folds_of(job), n_jobs=jobs, random_state=1, return_train_score=False
    )


def run_estimator(harness):
    job, result = harness.job, harness.result
    warnings.simplefilter("ignore")
    logger = logging.getLogger("sklearnex")
    logger.handlers = [RefuseFallback()]
    logger.setLevel(logging.INFO)

    model = estimator(job)
    if job["work"] == "grid":
        warm_up(grid_search(model, job | {"cs": [1], "gammas": [1]}), job)
        model = grid_search(model, job)
    else:
        warm_up(model, job)
    harness.baseline = memory("VmRSS")
    x, y = load("train", job)
    if job["work"] == "tune":
        model = halving_search(model, job, x)
    if job["work"] == "predict":
        model.fit(x, y)
        test_x, _ = load("test", job)
        result["predictions"] = harness.measure(lambda: model.predict(test_x))
        return
    harness.measure(lambda: model.fit(x, y))
    if job["work"] == "grid":
        result["best_score"] = abs(model.best_score_)
        del result["bytes"]  # the work is in other processes
    elif job["check"]:
        result["predictions"] = model.predict(load("test", job)[0])
        if job["one_vs_all"]:
            result["machines"] = one_vs_rest_machines(model)
        elif job["work"] == "train":
            result["solution"] = solution_of(model)


def run_grid_script(harness):
    """The script's default grid is the benchmark's. Its number of workers is a global."""
    job = harness.job
    script = ModuleType("grid")
    script.__file__ = "/usr/bin/svm-grid"
    SourceFileLoader("grid", script.__file__).exec_module(script)
    script.nr_local_worker = job["threads"]
    options = ["-svmtrain", PEERS / "svm-train", "-gnuplot", "null", "-out", "null"]
    options += ["-v", job["folds"], "-m", job["cache_mb"], "-e", job["tolerance"]]
    if job["method"] == "svr":
        options += ["-s", 3, "-p", job["epsilon"]]
    with contextlib.redirect_stdout(io.StringIO()):
        percent, _ = harness.measure(
            lambda: script.find_parameters("train.svm", list(map(str, options)))
        )
    del harness.result["bytes"]  # the work is in other processes
    if job["method"] != "svr":
        harness.result["best_score"] = percent / 100


def run_program(harness):
    job = harness.job
    folder = PROGRAMS if job["library"] == "hinge" else PEERS

    def run(command):
        program, *arguments = shlex.split(command.format(**job))
        timed = ["/usr/bin/time", "--quiet", "--format=%M", "--output=peak", folder / program]
        with open("output", "w") as output:
            done = subprocess.run(
                timed + arguments, stdout=output, stderr=subprocess.PIPE, text=True
            )
        if done.returncode != 0 and done.stderr.strip() != job["expected_error"]:
            sys.exit(done.stderr)

    *preparations, command = job["commands"]
    for preparation in preparations:
        run(preparation)
    harness.measure(lambda: run(command))
    harness.result["bytes"] = 1024 * int(Path("peak").read_text())


def main():
    harness = Harness()
    job = harness.job
    if job["commands"]:
        run_program(harness)
    elif job["library"] == "grid script":
        run_grid_script(harness)
    elif job["work"] == "read_csv":
        harness.measure(lambda: pandas.read_csv("train.csv"))
    else:
        run_estimator(harness)
    harness.finish()


def start(folder, worker):
    """Becomes the worker, in a process group of its own, so that all of it can be stopped."""
    os.setsid()
    os.chdir(folder)
    os.dup2(os.open("errors", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    if worker != "python":
        os.execv(PROGRAMS / worker, [worker])
    main()
    os._exit(0)  # without waiting for joblib's idle processes
