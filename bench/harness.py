"""How data reaches a worker, and how a Python worker times itself; harness.hpp is its twin."""

import json
import re
import signal
import time
from pathlib import Path

import numpy as np
from scipy import sparse


def write_part(path, x, y):
    compressed = sparse.issparse(x)
    arrays = {
        "y": np.asarray(y, float),
        "values": np.asarray(x.data if compressed else x, float),
        "starts": np.asarray(x.indptr if compressed else [], np.int32),
        "columns": np.asarray(x.indices if compressed else [], np.int32),
        "width": np.asarray([x.shape[1]], np.int32),
    }
    for suffix, array in arrays.items():
        array.tofile(f"{path}.{suffix}")


def read_part(path):
    y, values = (np.fromfile(f"{path}.{suffix}") for suffix in ("y", "values"))
    starts, columns, (width,) = (
        np.fromfile(f"{path}.{suffix}", np.int32) for suffix in ("starts", "columns", "width")
    )
    if starts.size == 0:
        return values.reshape(-1, width), y
    return sparse.csr_matrix((values, columns, starts), (len(y), width)), y


def write_libsvm(path, x, y):
    with open(path, "w") as file:
        x = sparse.csr_matrix(x)
        for label, first, end in zip(y, x.indptr, x.indptr[1:]):
            entries = zip(x.indices[first:end].tolist(), x.data[first:end].tolist())
            print(f"{label:g}", *(f"{j + 1}:{value:g}" for j, value in entries), file=file)


def write_csv(path, x, y):
    header = ",".join([*(f"x{j}" for j in range(x.shape[1])), "label"])
    np.savetxt(path, np.column_stack([x, y]), "%g", ",", header=header, comments="")


def memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


class Harness:
    def __init__(self):
        self.job = json.loads(Path("job.json").read_text())
        self.result = {}
        self.baseline = memory("VmRSS")

    def measure(self, work):
        Path("/proc/self/clear_refs").write_text("5")
        signal.setitimer(signal.ITIMER_REAL, self.job["limit"])
        first = time.perf_counter()
        outcome = work()
        best = time.perf_counter() - first
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.result["bytes"] = memory("VmHWM") - self.baseline
        while (start := time.perf_counter()) - first + best < self.job["repeat_seconds"]:
            work()
            best = min(best, time.perf_counter() - start)
        self.result["seconds"] = best
        return outcome

    def finish(self):
        Path("result.json").write_text(json.dumps(self.result, default=lambda a: a.tolist()))
