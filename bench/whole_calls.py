"""What the contests between a Python front end and its peer share."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import circuits


@dataclass
class Contest:
    """The seconds of Kronket and of the peer, for a sample and for the state."""

    fusion: int
    sampling: tuple[float, float]
    state: tuple[float, float]
    agrees: bool


def could_be_drawn(sample: Any, state: Any) -> bool:
    """The mean probability of the sampled indices tells a sample of this state from one of another."""
    probabilities = np.abs(state).astype(float) ** 2
    mean = np.sum(probabilities**2)
    spread = np.sqrt((np.sum(probabilities**3) - mean**2) / len(sample))
    return bool(abs(probabilities[sample].mean() - mean) < 6 * spread)


def main(description: str | None, peer: str, goal: float, contest: Callable[[str, int], Contest]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("families", nargs="*", metavar="CIRCUIT", help=f"default: {' '.join(circuits.HEADLINE)}")
    parser.add_argument("--qubits", type=int, default=22)
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - circuits.FAMILIES.keys():
        parser.error(f"there is no circuit {', '.join(sorted(unknown))}; there are {', '.join(circuits.FAMILIES)}")
    print(f"| circuit | {peer}'s fusion | counts: Kronket | {peer} | ratio | state: Kronket | {peer} | ratio |")
    print("|---" * 8 + "|")
    passed = []
    for family in arguments.families or circuits.HEADLINE:
        found = contest(family, arguments.qubits)
        pairs = found.sampling, found.state
        cells = " | ".join(f"{ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f}" for ours, theirs in pairs)
        print(f"| {family} | {found.fusion} | {cells} |{'' if found.agrees else ' THE RESULTS DIFFER'}", flush=True)
        passed.append(found.agrees and all(theirs / ours >= goal for ours, theirs in pairs))
    sys.exit(0 if all(passed) else 1)
