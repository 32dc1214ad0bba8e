#!/usr/bin/env python3
"""Turn the results that compare.py left in a folder, from any number of machines, into a table and a chart."""

import importlib.util
import json
import statistics
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PEER_NAMES = {"custatevec": "cuStateVec", "qsim": "qsim", "qevedo": "qevedo", "prism": "PRISM-Q"}
BACKEND_NAMES = {"cuda": "CUDA", "opencl": "OpenCL", "cpu": "CPU"}


def title(contest: Json) -> str:
    return f"{BACKEND_NAMES[contest['backend']]}, {contest['qubits']} qubits, {contest['precision']}"


def peer_names(contest: Json) -> str:
    return " or ".join(PEER_NAMES[peer] for peer in contest["peers"])


def ratios(contest: Json, key: str = "seconds") -> list[float]:
    return [row["peer_seconds"] / row[key] for row in contest["rows"]]


def milliseconds(contest: Json, key: str) -> list[str]:
    return [f"{1000 * row[key]:.{1 if row[key] < 0.1 else 0}f}" for row in contest["rows"]]


def table(contests: list[Json]) -> str:
    """Milliseconds, with the geometric mean and the least of the peer's time over Kronket's."""
    lines: list[list[str]] = []
    names: list[str] = []
    for contest in contests:
        if names != [row["circuit"] for row in contest["rows"]]:
            names = [row["circuit"] for row in contest["rows"]]
            lines += [[]] if lines else []
            lines += [["", *names, "mean ratio", "worst"], ["---", *["---:"] * (len(names) + 2)]]
        peer = f"**{title(contest)}:** {peer_names(contest)}"
        lines.append([peer, *milliseconds(contest, "peer_seconds"), "", ""])
        for key, label in (("seconds", "Kronket"), ("dense_seconds", "Kronket, from a dense state")):
            if key in contest["rows"][0]:
                mean, worst = statistics.geometric_mean(ratios(contest, key)), min(ratios(contest, key))
                lines.append([label, *milliseconds(contest, key), f"**{mean:.1f}**", f"{worst:.1f}"])
    return "".join(f"| {' | '.join(line)} |\n" if line else "\n" for line in lines)


def chart(contests: list[Json], path: Path) -> None:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kronket", "font.family": "sans-serif"})
    figure = Figure(figsize=(8, 1.1 + 0.45 * len(contests)), layout="constrained")
    axes = figure.subplots()
    labels = [f"{title(c)}\n{len(c['rows'])} circuits, against {peer_names(c)}" for c in contests]
    means = [statistics.geometric_mean(ratios(contest)) for contest in contests]
    bars = axes.barh(labels, means, color="#2f6db5", height=0.6)
    axes.bar_label(bars, [f"{mean:.1f}x (worst {min(ratios(c)):.1f}x)" for mean, c in zip(means, contests)], padding=4)
    axes.axvline(1, color="black", linewidth=0.8, linestyle="--")
    axes.set_xlim(0, 1.3 * max(means))
    axes.set_xlabel("times as fast as the peer (geometric mean over the circuits)")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def write(folder: Path) -> None:
    contests = [json.loads(path.read_text()) for path in folder.glob("*.json")]
    order = list(BACKEND_NAMES)
    contests.sort(key=lambda c: (c["has_kinds"], order.index(c["backend"]), -c["qubits"], c["precision"] == "double"))
    (folder / "speed.md").write_text(table(contests))
    print(table(contests))
    if importlib.util.find_spec("matplotlib"):
        chart(contests, folder / "speed.svg")
        print(f"The table and the chart are in {folder}.")
    else:
        print(f"The table is in {folder}. The chart needs matplotlib.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: report.py FOLDER")
    write(Path(sys.argv[1]))
