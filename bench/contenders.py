"""Who is timed, and how the contenders of one row take turns."""

import contextlib
import json
import multiprocessing
import os
import signal
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from scipy import sparse

import checks
import harness
import python_worker

DEFAULTS = {
    "work": "train", "method": "soft", "kernel": "rbf", "one_vs_all": False,
    "c": 1, "nu": 0.5, "epsilon": 0.1, "gamma": 1, "degree": 3, "coef0": 0, "passes": 20,
    "cs": [2.0**k for k in range(-5, 16, 2)], "gammas": [2.0**k for k in range(-15, 4, 2)],
    "folds": 5, "tolerance": 1e-3, "cache_mb": 1024, "threads": len(os.sched_getaffinity(0)),
    "precision": "float64", "sparse": False, "commands": [], "expected_error": None,
    "repeat_seconds": 0.3, "alpha": 1.5, "count_values": False, "matrix_threads": 1,
    "time_pass": False, "verify": True, "race": True, "scale": True,
}  # fmt: skip
RUNS = 3
SLOW = 8  # seconds; if hinge or the fastest peer is slower, each runs once
LIBLINEAR_TOLERANCES = (0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
SHORTEST_CUT_OFF = 0.3

# Each run is a fresh process, forked from one that has only imported the peers.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["__main__", "python_worker"])


@dataclass(frozen=True)
class Contender:
    name: str
    worker: str
    settings: dict = field(default_factory=dict)

    def suits(self, data):
        """Sparse modes are for sparse data, and dense ones for data that is small enough."""
        if "sparse" not in self.settings:
            return True
        if not sparse.issparse(data.x):
            return not self.settings["sparse"]
        return self.settings["sparse"] or data.x.shape[0] * data.x.shape[1] < 10**8


def onedal(precision, layout):
    settings = {"library": "onedal", "precision": precision, "sparse": layout == "sparse"}
    return Contender(f"oneDAL {precision} {layout}", "python", settings)


def programs(name, library, *commands, **settings):
    """The last command is timed."""
    return Contender(name, "python", {"library": library, "commands": commands, **settings})


HINGE = Contender("hinge", "hinge_worker")
ONE_THREAD = Contender("hinge, one thread", "hinge_worker", {"threads": 1})
BUILTIN_RBF = Contender("hinge, RBF", "hinge_worker", {"kernel": "rbf"})
FULL_SEARCH = Contender("hinge, full search", "hinge_worker", {"race": False})
C_SEARCH = Contender("hinge, search of C", "hinge_worker", {"method": "soft"})
LIBSVM = Contender("LIBSVM", "libsvm_worker", {"library": "libsvm"})
LIBLINEAR = Contender("LIBLINEAR", "libsvm_worker", {"library": "liblinear"})
SKLEARN = Contender("scikit-learn", "python", {"library": "sklearn", "sparse": False})
SKLEARN_SPARSE = Contender("scikit-learn sparse", "python", {"library": "sklearn", "sparse": True})
# scikit-learn's sparse distances use every core unasked, and its dense ones do not.
SKLEARN_THREADED = Contender(
    "scikit-learn", "python", SKLEARN.settings | {"matrix_threads": DEFAULTS["threads"]}
)
PANDAS = Contender("pandas", "python", {"library": "pandas"})
GRID_SCRIPT = Contender("LIBSVM's grid script", "python", {"library": "grid script"})
ONEDAL = [onedal(p, layout) for p in ("float32", "float64") for layout in ("dense", "sparse")]
# The reader is inside svm-train, which checks its parameters straight after reading.
LIBSVM_READER = programs(
    "LIBSVM", "libsvm", "svm-train -c 0 train.svm", expected_error="ERROR: C <= 0"
)


def launch(worker, job, folder):
    (folder / "job.json").write_text(json.dumps(job))
    process = processes.Process(target=python_worker.start, args=(folder, worker))
    process.start()
    try:
        process.join()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    if process.exitcode == -signal.SIGALRM:
        return {"over": job["limit"]}
    if process.exitcode != 0:
        lines = (folder / "errors").read_text().strip().splitlines()
        return {"error": lines[-1] if lines else f"exit status {process.exitcode}"}
    return json.loads((folder / "result.json").read_text())


def measure_peak():
    """The arithmetic peak of all cores, in single-precision flop/s."""
    with tempfile.TemporaryDirectory() as folder:
        job = DEFAULTS | {"work": "peak", "limit": 60, "repeat_seconds": 1}
        result = launch(HINGE.worker, job, Path(folder))
    return result["flops"] / result["seconds"]


def time_of(result):
    """The time, or a lower bound on it."""
    return result.get("seconds", result.get("over", float("inf")))


def fastest(peers):
    return min(peers, key=lambda name: (time_of(peers[name]), "over" in peers[name]), default=None)


def is_quick(result):
    return "seconds" in result and result["seconds"] <= SLOW


class Race:
    """One row's data, laid out in a folder, and the runs on it."""

    def __init__(self, row, data, folder):
        self.row, self.data, self.folder = row, data, folder
        self.job = DEFAULTS | row.settings
        harness.write_part(folder / "train", data.x, data.y)
        harness.write_part(folder / "test", data.test_x, data.test_y)
        if self.job["work"] in ("read", "grid", "program"):
            harness.write_libsvm(folder / "train.svm", data.x, data.y)
        if self.job["work"] == "program":
            harness.write_libsvm(folder / "test.svm", data.test_x, data.test_y)
        if self.job["work"] == "read_csv":
            harness.write_csv(folder / "train.csv", data.x, data.y)
            harness.write_csv(folder / "test.csv", data.test_x, data.test_y)

    def checked_run(self, contender, limit, **settings):
        job = self.job | contender.settings | settings | {"limit": limit, "check": True}
        return checks.check(job, self.data, launch(contender.worker, job, self.folder))

    def run_to_gap(self, contender, limit, gap):
        """Tightens the tolerance until the relative duality gap is as small as hinge's. If it never
        is, gives the run that came closest, marked with the gap that it missed."""
        tries = []
        for tolerance in LIBLINEAR_TOLERANCES:
            settings = {"tolerance": tolerance}
            result = self.checked_run(contender, limit, **settings) | settings
            if "seconds" not in result or result["gap"] <= gap:
                return result
            tries.append(result)
        return min(tries, key=lambda result: result["gap"]) | {"missed_gap": gap}

    def repeat(self, contender, limit, result):
        """Runs what gave the result again, and keeps the better time."""
        job = self.job | contender.settings | {"limit": limit, "check": False}
        job["tolerance"] = result.get("tolerance", job["tolerance"])
        rerun = launch(contender.worker, job, self.folder)
        result["seconds"] = min(result["seconds"], time_of(rerun))

    def run_peers(self, peers, cut_off, limit, gap):
        results = {}
        for peer in filter(lambda peer: peer.suits(self.data), peers):
            if peer is LIBLINEAR:
                result = self.run_to_gap(peer, limit, gap)
            else:
                result = self.checked_run(peer, limit)
            results[peer.name] = result
            limit = min(limit, max(cut_off * time_of(result), SHORTEST_CUT_OFF))
        return results

    def run(self, peers, cut_off, limit, saved):
        """hinge gets as many runs as the fastest peer. `saved` results stand in for the peers'."""
        hinge = self.checked_run(self.row.hinge, limit)
        results = saved or self.run_peers(peers, cut_off, limit, hinge.get("gap", 1))
        best = fastest(results)
        if is_quick(hinge) and (best is None or is_quick(results[best])):
            rival = None if saved else next((peer for peer in peers if peer.name == best), None)
            for _ in range(RUNS - 1):
                self.repeat(self.row.hinge, limit, hinge)
                if rival:
                    self.repeat(rival, limit, results[best])
        return {"hinge": hinge, "peers": results, "facts": self.facts()}

    def facts(self):
        text = self.folder / "train.svm"
        return {
            "rows": self.data.x.shape[0],
            "features": self.data.x.shape[1],
            "test_rows": self.data.test_x.shape[0],
            "data_bytes": self.data.bytes,
            "file_bytes": text.stat().st_size if text.exists() else None,
        } | {key: self.job[key] for key in ("threads", "cache_mb", "tolerance")}
