#!/usr/bin/env python3
"""Time one training step of a classifier on kronket.qubit, default.qubit and lightning.qubit, and compare the steps.

Exits with 1 if they differ, or if Kronket is not GOAL times as fast as the faster peer. docs/performance.md gives the
method.
"""

import argparse
import sys
import time
from typing import Any

import numpy as np
import pennylane as qml

GOAL = 10
REPEATS = 3
PEERS: list[tuple[str, dict[str, Any]]] = [
    ("default.qubit", {"diff_method": "backprop"}),
    ("lightning.qubit", {"diff_method": "adjoint"}),
    ("lightning.qubit", {"diff_method": "adjoint", "device_vjp": True}),
]


def step(device: Any, options: dict[str, Any], layers: int, batch: int) -> tuple[float, Any]:
    """The best time of a step of gradient descent, and the weights after it."""
    random = np.random.default_rng(1)
    features = random.uniform(0, np.pi, (batch, len(device.wires)))
    labels = np.sign(features[:, 0] - features[:, 1])
    weights = qml.numpy.array(random.uniform(-np.pi, np.pi, (layers, len(device.wires), 3)))

    def classifier(weights: Any) -> Any:
        qml.AngleEmbedding(features, device.wires)
        qml.StronglyEntanglingLayers(weights, device.wires)
        return qml.expval(qml.Z(0))

    node = qml.QNode(classifier, device, **options)
    optimizer = qml.GradientDescentOptimizer(1.0)
    times = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        stepped = optimizer.step(lambda weights: qml.numpy.mean((node(weights) - labels) ** 2), weights)
        times.append(time.perf_counter() - start)
    return min(times), stepped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qubits", type=int, default=10)
    parser.add_argument("--layers", type=int, default=4)
    parser.add_argument("--batch", type=int, default=256)
    arguments = parser.parse_args()
    size = arguments.layers, arguments.batch
    ours, found = step(qml.device("kronket.qubit", arguments.qubits, backend="cpu"), {}, *size)
    print(f"| device | options | a step | ratio |\n|---|---|---|---|\n| kronket.qubit | | {ours:.4f} s | |", flush=True)
    passed = []
    for name, options in PEERS:
        theirs, expected = step(qml.device(name, arguments.qubits), options, *size)
        agrees = np.allclose(found, expected, rtol=0, atol=1e-10)
        shown = ", ".join(f"{key}={value}" for key, value in options.items())
        print(f"| {name} | {shown} | {theirs:.3f} s | {theirs / ours:.1f} |{'' if agrees else ' THE STEPS DIFFER'}")
        passed.append(agrees and theirs / ours >= GOAL)
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
