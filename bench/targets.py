"""A target takes a row's result and all results, and gives (its text, whether it is met)."""

from contenders import BUILTIN_RBF, fastest, time_of


def speedup(result):
    """Over the fastest peer; a lower bound if even that one was cut off, or missed hinge's gap."""
    best = fastest(result["peers"])
    if best is None or "error" in result["peers"][best] or "seconds" not in result["hinge"]:
        return None
    return time_of(result["peers"][best]) / result["hinge"]["seconds"]


def faster(factor):
    return lambda result, _: (f"{factor:g}×", (speedup(result) or 0) >= factor)


def few_passes(result, _):
    """A pass is the time to predict the training rows, which no exact method gets far below."""
    passes = result["hinge"]["seconds"] / result["hinge"]["pass_seconds"]
    return f"4 passes ({passes:.1f})", passes <= 4


def few_fits(result, _):
    """A search's whole time, in units of the fit that it ends with."""
    fits = result["hinge"]["seconds"] / result["hinge"]["fit_seconds"]
    return f"20 final fits ({fits:.1f})", fits <= 20


def same_score(result, _):
    """Within 0.2 points of accuracy, or 0.002 of R², of the fastest peer's, or above it."""
    peer = result["peers"][fastest(result["peers"])]
    key = "test_r_squared" if "test_r_squared" in result["hinge"] else "test_accuracy"
    if key not in peer:
        return "its test score (needs a peer's)", False
    gain = result["hinge"][key] - peer[key]
    return f"its test score less 0.002 ({gain:+.4f})", gain >= -0.002


def is_precise(contender, tolerance):
    """The promise that goes with every row: a violation of at most twice the tolerance."""
    return contender.get("violation", 0) <= 2 * tolerance


def optimum(objective):
    def target(result, _):
        return f"objective {objective}", abs(result["hinge"]["objective"] / objective - 1) < 1e-5

    return target


def same_optimum(result, results):
    """As the fastest peer's."""
    peer = result["peers"].get(fastest(result["peers"]), {})
    if "objective" not in peer:
        return "the same optimum (needs a peer's model)", False
    return "the same optimum", optimum(peer["objective"])(result, results)[1]


def per_value(factor):
    """Two kernels pose two problems, so their times compare only for as many kernel values."""

    def target(result, _):
        hinge, rbf = result["hinge"], result["peers"][BUILTIN_RBF.name]
        if "kernel_values" not in rbf:
            return "time per kernel value (needs RBF's)", False
        own, builtin = (each["seconds"] / each["kernel_values"] for each in (hinge, rbf))
        counts = " and ".join(f"{each['kernel_values'] / 1e6:.1f}" for each in (hinge, rbf))
        figures = f"{own / builtin:.2f}×, from {counts} million values"
        return f"time per value within {factor:g}× RBF's ({figures})", own <= factor * builtin

    return target


def linear_from(smaller):
    def target(result, results):
        if smaller not in results or "seconds" not in results[smaller]["hinge"]:
            return f"linear time (needs {smaller})", False
        large, small = (
            r["hinge"]["seconds"] / r["facts"]["rows"] for r in (result, results[smaller])
        )
        return (
            f"time per row within 1.25× that of {smaller} ({large / small:.2f}×)",
            large <= 1.25 * small,
        )

    return target


def share_of_peak(share):
    def target(result, _):
        hinge, facts, peak = result["hinge"], result["facts"], result["machine"]["peak_flops"]
        flops = 2 * facts["test_rows"] * hinge["support_vectors"] * facts["features"]
        reached = flops / hinge["seconds"] / peak
        return f"{share:.0%} of {peak / 1e9:.0f} GFLOP/s ({reached:.0%})", reached >= share

    return target


def no_allocation(result, _):
    def each(contender):
        return f"{contender.get('allocations', 0) / result['facts']['test_rows']:.3g}"

    text = f"no allocation ({each(result['hinge'])} a call"
    text += "".join(
        f"; {name} {each(peer)}" for name, peer in result["peers"].items() if "seconds" in peer
    )
    return text + ")", result["hinge"]["allocations"] == 0


def reads_at(rate):
    def target(result, _):
        reached = result["facts"]["file_bytes"] / result["hinge"]["seconds"] / 1e6
        return f"{rate} MB/s ({reached:.0f})", reached >= rate

    return target


def scales(result, _):
    """By Amdahl's law, 16 cores give 8× if the serial fraction is at most 1/15."""
    threads, gain = result["facts"]["threads"], speedup(result)
    if threads == 1 or gain is None:
        return "a serial fraction (needs a time on one thread and on several)", False
    serial = max(0, (threads / gain - 1) / (threads - 1))
    return f"serial fraction up to 6.7% ({serial:.1%})", serial <= 1 / 15


def memory_within(factor):
    def target(result, _):
        peer = result["peers"][fastest(result["peers"])]
        if "bytes" not in peer:
            return "memory (needs a peer's)", False
        share = result["hinge"]["bytes"] / peer["bytes"]
        return f"{factor:g}× its memory ({share:.2f}×)", share <= factor

    return target


def memory_under(allowed):
    return lambda result, _: (f"{allowed / 2**20:.0f} MB", result["hinge"]["bytes"] <= allowed)


def fits_narrow(result, results):
    """Such cheap kernel values are not cached, so the cache does not count."""
    facts = result["facts"]
    return memory_under(2.5 * facts["data_bytes"] + 100 * facts["rows"])(result, results)


def fits_memory(result, _):
    facts = result["facts"]
    allowed = 2.5 * facts["data_bytes"] + facts["cache_mb"] * 2**20
    return f"{allowed / 2**20:.0f} MB", result["hinge"]["bytes"] <= allowed
