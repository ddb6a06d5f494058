"""Times hinge against other SVM libraries. docs/performance.md has the method."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

import report
from contenders import DEFAULTS, HINGE, Race, fastest, measure_peak
from datasets import Unavailable
from workloads import QUICK, SECTIONS

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build-bench"
LATEST = BUILD / "results.json"
PUBLISHED = ROOT / "bench/results.json"


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="sections and rows to run or publish (default: all)")
    add("--quick", action="store_true", help="run a few small rows")
    add("--list", action="store_true", help="name the sections and rows")
    add("--hinge-only", action="store_true", help="keep the peers' times from earlier runs")
    add(
        "--cut-off",
        type=float,
        default=1.5,
        metavar="K",
        help="stop a peer at K times the best peer's time so far (default: %(default)s)",
    )
    add(
        "--limit",
        type=float,
        default=120,
        metavar="SECONDS",
        help="stop any timed work after this long (default: %(default)s)",
    )
    add("--max-rows", type=int, metavar="N", help="train on N rows at most, and save nothing")
    add(
        "--publish",
        action="store_true",
        help="run nothing; merge the saved results into bench/results.json and the docs",
    )
    arguments = parser.parse_args()
    known = {each.name for section in SECTIONS for each in (section, *section.rows)}
    if unknown := set(arguments.names) - known:
        parser.error(f"no section or row is called {', '.join(sorted(unknown))}; see --list")
    if min(arguments.cut_off, arguments.limit) <= 0:
        parser.error("--cut-off and --limit must be positive")
    return arguments


def load(path):
    return json.loads(path.read_text()) if path.exists() else {}


def save(path, results):
    """A line for each row, so that a change to one row is a change to one line."""
    lines = (
        f"{json.dumps(name)}: {json.dumps(result)}" for name, result in sorted(results.items())
    )
    draft = path.with_suffix(".tmp")
    draft.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    draft.replace(path)


def describe_machine():
    def installed(package):
        return load(next(Path(sys.prefix).glob(f"conda-meta/{package}-[0-9]*.json")))["version"]

    cpuinfo = Path("/proc/cpuinfo").read_text()
    cpu = re.search(r"model name\s*: (.*)", cpuinfo)[1]
    vectors = "AVX-512" if "avx512f" in cpuinfo else "AVX2" if "avx2" in cpuinfo else "SSE"
    compiler = re.search(r"CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    version = subprocess.check_output([compiler, "--version"], text=True).splitlines()[0]
    peers = ", ".join(
        f"{p} {installed(p)}" for p in ("scikit-learn-intelex", "scikit-learn", "libsvm")
    )
    return {
        "description": f"{DEFAULTS['threads']} cores of {cpu} ({vectors}); {version}; {peers}",
        "peak_flops": measure_peak(),
    }


def run_row(row, earlier_peers, arguments):
    data = row.data.load()
    if arguments.max_rows:
        data = data.thinned(arguments.max_rows)
    winner = fastest(earlier_peers)
    peers = sorted(row.peers, key=lambda peer: peer.name != winner)
    against_itself = any(peer.worker == HINGE.worker for peer in peers)
    saved = earlier_peers if arguments.hinge_only and not against_itself else {}
    with tempfile.TemporaryDirectory() as folder:
        return Race(row, data, Path(folder)).run(peers, arguments.cut_off, arguments.limit, saved)


def select(arguments):
    wanted = {*arguments.names, *(QUICK if arguments.quick else [])}
    return [
        row
        for section in SECTIONS
        for row in section.rows
        if not wanted or wanted & {section.name, row.name}
    ]


def build(rows):
    targets = ["hinge_worker", "libsvm_worker"]
    if any("commands" in row.hinge.settings for row in rows):
        targets.append("hinge_programs")
    if subprocess.call(["cmake", "--build", BUILD, "--target", *targets]) != 0:
        sys.exit("The benchmark's programs did not build.")


def run(rows, arguments):
    threadpool_limits(1)  # so that no idle BLAS thread of this process spins beside a contender
    machine = describe_machine()
    print(f"{machine['description']}; peak {machine['peak_flops'] / 1e9:.0f} GFLOP/s\n")
    earlier = {
        name: result
        for name, result in (load(PUBLISHED) | load(LATEST)).items()
        if result["machine"]["description"] == machine["description"] and not arguments.max_rows
    }
    started, results, missed = time.perf_counter(), {}, []
    for row in rows:
        try:
            result = run_row(row, earlier.get(row.name, {}).get("peers", {}), arguments)
        except Unavailable as reason:
            print(f"{row.name}: skipped: {reason}")
            continue
        results[row.name] = result | {"machine": machine}
        if not arguments.max_rows:
            save(LATEST, load(LATEST) | results)
        known = earlier | results
        if not all(met for _, met in report.verdicts(row, known)):
            missed.append(row.name)
        print(f"{time.perf_counter() - started:.0f} s, {report.console(row, known)}", flush=True)
    print(f"\n{len(results) - len(missed)} of {len(results)} rows met their targets.")
    if missed:
        print("Missed:", *missed)
    for section in SECTIONS:
        if mean := report.mean_text(section, results):
            print(f"{section.title}. {mean}")


def main():
    arguments = parse_arguments()
    if arguments.list:
        for section in SECTIONS:
            print(f"{section.name}:", *(row.name for row in section.rows))
    elif arguments.publish:
        chosen = {row.name for row in select(arguments)}
        latest = {name: result for name, result in load(LATEST).items() if name in chosen}
        results = load(PUBLISHED) | latest
        if not results:
            sys.exit("There are no results to publish: run the benchmark first.")
        save(PUBLISHED, results)
        report.publish(results, ROOT / "docs")
    else:
        rows = select(arguments)
        build(rows)
        run(rows, arguments)


if __name__ == "__main__":
    main()
