"""Turns results into Markdown tables and a chart."""

import math
import re
from collections import defaultdict
from html import escape
from statistics import geometric_mean

from contenders import fastest
from targets import is_precise, speedup
from workloads import SECTIONS


def duration(result):
    if "error" in result:
        return result["error"].replace("|", "\\|")
    seconds = result.get("seconds", result.get("over"))
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{'> ' if 'over' in result else ''}{seconds * scale:.3g} {unit}"


def gap_note(peer):
    return (
        f", never reached hinge's gap of {peer['missed_gap']:.0e}" if "missed_gap" in peer else ""
    )


def ratio(result):
    if (gain := speedup(result)) is None:
        return ""
    peer = result["peers"][fastest(result["peers"])]
    bound = "> " if "over" in peer or "missed_gap" in peer else ""
    return f"{bound}{gain:.{0 if gain >= 20 else 1 if gain >= 2 else 2}f}×"


def verdict(met):
    return "met" if met else "**missed**"


def verdicts(row, results):
    """Each of the row's targets as (text, met); precision is mentioned only if it is missed."""
    result = results[row.name]
    if "seconds" not in result["hinge"]:
        return [("a result", False)]
    found = [target(result, results) for target in row.targets]
    precise = is_precise(result["hinge"], result["facts"]["tolerance"])
    return found if precise else [*found, ("precision", False)]


def verdict_text(row, results):
    return "; ".join(f"{text} {verdict(met)}" for text, met in verdicts(row, results))


def details(result, tolerance):
    """Time, memory, objective, violation and score of one contender."""

    def shown(key, form, unit=1):
        return form.format(result[key] / unit) if key in result else ""

    missed = "" if is_precise(result, tolerance) else " †"
    return [
        duration(result),
        shown("bytes", "{:.0f} MB", 2**20),
        shown("objective", "{:.7g}"),
        shown("violation", "{:.1e}") + missed + shown("gap", " (gap {:.0e})") + gap_note(result),
        shown("test_accuracy", "{:.2%}")
        + shown("test_mse", "MSE {:.4g}")
        + shown("best_score", "CV {:.4g}"),
    ]


def contenders_of(result):
    for name, each in {"hinge": result["hinge"], **result["peers"]}.items():
        yield [name, *details(each, result["facts"]["tolerance"])]


def console(row, results):
    result = results[row.name]
    lines = [f"{row.name}: {row.title}: {ratio(result)} [{verdict_text(row, results)}]"]
    lines += [
        "  {:<22}{:>10}{:>9}{:>15}  {:<20} {}".format(*cells) for cells in contenders_of(result)
    ]
    return "\n".join(line.rstrip() for line in lines)


def table(header, lines):
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *lines]
    )


def measured(section, results):
    return [row for row in section.rows if row.name in results]


def mean_text(section, results):
    gains = [gain for row in measured(section, results) if (gain := speedup(results[row.name]))]
    if not section.mean_target or not gains:
        return ""
    mean = geometric_mean(gains)
    text = f"Geometric mean of {len(gains)} of {len(section.rows)} rows: {mean:.1f}×"
    if len(gains) < len(section.rows):
        return f"{text}."
    return f"{text}; target {section.mean_target:g}× {verdict(mean >= section.mean_target)}."


def section_text(section, results):
    summary, full = [], []
    for row in measured(section, results):
        result = results[row.name]
        best = fastest(result["peers"])
        rival = result["peers"].get(best)
        peer = f"{duration(rival)}, {best}{gap_note(rival)}" if rival else ""
        summary.append(
            [
                f"`{row.name}`",
                row.title,
                duration(result["hinge"]),
                peer,
                ratio(result),
                verdict_text(row, results),
            ]
        )
        for k, cells in enumerate(contenders_of(result)):
            full.append([f"`{row.name}`" if k == 0 else "", *cells])
    parts = [
        f"### {section.title}",
        table(["row", "workload", "hinge", "fastest peer", "speed-up", "target"], summary),
        mean_text(section, results),
        "<details><summary>Every contender</summary>",
        table(["row", "contender", "time", "memory", "objective", "violation", "score"], full),
        "</details>",
    ]
    return "\n\n".join(filter(None, parts))


def chart(rows, results):
    """A bar for each row's speed-up, on a logarithmic axis that starts from parity."""
    rows = [row for row in rows if speedup(results[row.name])]
    powers = [math.log2(speedup(results[row.name])) for row in rows]
    low, high = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
    bottom = 40 + 24 * len(rows)

    def x(power):
        return round(310 + 420 * (power - low) / (high - low))

    def text(x, y, anchor, words):
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    shapes = [text(400, 22, "middle", "Training: hinge's speed-up over the fastest peer")]
    for power in range(low, high + 1):
        shapes.append(f'<path d="M{x(power)} 36V{bottom}" stroke="#ddd"/>')
        shapes.append(text(x(power), bottom + 16, "middle", f"{2.0**power:g}×"))
    for k, (row, power) in enumerate(zip(rows, powers)):
        y = 52 + 24 * k
        shapes.append(f'<path d="M{x(0)} {y}H{x(power)}" stroke="#2a6fb0" stroke-width="16"/>')
        shapes.append(text(300, y + 4, "end", row.title))
        shapes.append(text(x(max(power, 0)) + 6, y + 4, "start", ratio(results[row.name])))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {bottom + 28}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n",
    ])  # fmt: skip


def machine_lines(results):
    """The machine of most rows, and then any other with its rows."""
    rows = defaultdict(list)
    for name, result in results.items():
        rows[result["machine"]["description"]].append(f"`{name}`")
    usual, *others = sorted(rows, key=lambda machine: -len(rows[machine]))
    return [
        f"Measured on {usual}.",
        *(f"Measured instead on {other}: {', '.join(sorted(rows[other]))}." for other in others),
    ]


def publish(results, docs):
    """Rewrites the chart, and what stands between the markers of the page."""
    (docs / "performance.svg").write_text(chart(measured(SECTIONS[0], results), results))
    parts = ["![Speed-up of kernel training](performance.svg)", *machine_lines(results)]
    parts += [section_text(section, results) for section in SECTIONS if measured(section, results)]
    page = docs / "performance.md"
    before, _, after = re.split(
        r"(?s)(?<=<!-- results -->)(.*)(?=<!-- end of results -->)", page.read_text()
    )
    page.write_text("\n\n".join([before, *parts, after]))
