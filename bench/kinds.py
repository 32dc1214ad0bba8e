#!/usr/bin/env python3
"""Print a circuit of explicit matrices as JSON, for bench-matrices: kinds.py KIND QUBITS [SEED].

These are the gates that the six circuits of circuits.py lack. Each comes as a plain matrix, as front ends hand it over.
The first target is the low bit of a matrix's indices.
"""

import cmath
import json
import math
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

import circuits

Block = tuple[tuple[int, ...], tuple[int, ...], np.ndarray]  # controls, targets, matrix
CONTROLS = {"cx": 1, "cz": 1, "cu1": 1, "ccx": 2}
X = np.array([[0, 1], [1, 0]])
Y = np.array([[0, -1j], [1j, 0]])
Z = np.diag([1, -1])
H = np.array([[1, 1], [1, -1]]) / math.sqrt(2)


def target_matrix(name: str, p: tuple[float, ...]) -> np.ndarray:
    """The matrix on the gate's targets, its controls left out."""

    def u3(theta: float, phi: float, lam: float) -> list[list[complex]]:
        c, s = math.cos(theta / 2), math.sin(theta / 2)
        return [[c, -cmath.exp(1j * lam) * s], [cmath.exp(1j * phi) * s, cmath.exp(1j * (phi + lam)) * c]]

    table: dict[str, Callable[[], Any]] = {
        "u3": lambda: u3(*p),
        "h": lambda: np.array([[1, 1], [1, -1]]) / math.sqrt(2),
        "sx": lambda: np.array([[1 + 1j, 1 - 1j], [1 - 1j, 1 + 1j]]) / 2,
        "rx": lambda: u3(p[0], -math.pi / 2, math.pi / 2),
        "ry": lambda: u3(p[0], 0, 0),
        "rz": lambda: np.diag(np.exp(0.5j * p[0] * np.array([-1, 1]))),
        "rzz": lambda: np.diag(np.exp(0.5j * p[0] * np.array([-1, 1, 1, -1]))),
        "cx": lambda: [[0, 1], [1, 0]],
        "ccx": lambda: [[0, 1], [1, 0]],
        "cz": lambda: np.diag([1, -1]),
        "cu1": lambda: np.diag([1, cmath.exp(1j * p[0])]),
        "swap": lambda: np.eye(4)[[0, 2, 1, 3]],
    }
    return np.array(table[name](), dtype=np.complex128)


def blocks_of(gates: Iterable[circuits.Gate]) -> Iterator[Block]:
    for name, parameters, qubits in gates:
        count = CONTROLS.get(name, 0)
        yield qubits[:count], qubits[count:], target_matrix(name, parameters)


def random_unitary(qubits: int, rng: random.Random) -> np.ndarray:
    size = 2**qubits
    entries = [complex(rng.gauss(0, 1), rng.gauss(0, 1)) for _ in range(size * size)]
    q, r = np.linalg.qr(np.reshape(entries, (size, size)))
    return np.asarray(q * (np.diag(r) / abs(np.diag(r))))


def start(n: int, rng: random.Random) -> Iterator[Block]:
    return blocks_of(circuits.entangled_start(n, rng))


def dense(width: int, n: int, rng: random.Random) -> Iterator[Block]:
    """Six layers of general gates on `width` qubits each."""
    yield from start(n, rng)
    for _ in range(6):
        order = rng.sample(range(n), n)
        for first in range(0, n - width + 1, width):
            yield (), tuple(order[first : first + width]), random_unitary(width, rng)


def controlled(n: int, rng: random.Random) -> Iterator[Block]:
    """A Hadamard test's body: six layers of two-qubit gates, all controlled by qubit 0."""
    yield from start(n, rng)
    for layer in range(6):
        yield from (((0,), (q, q + 1), random_unitary(2, rng)) for q in range(1 + layer % 2, n - 1, 2))


def sycamore(n: int, rng: random.Random) -> Iterator[Block]:
    """The rcs circuit with a calibrated fSim gate in place of each CZ."""
    for controls, targets, matrix in blocks_of(circuits.rcs(n, rng)):
        if not controls:
            yield controls, targets, matrix
            continue
        theta, phi = (angle + rng.uniform(-0.05, 0.05) for angle in (math.pi / 2, math.pi / 6))
        fsim = np.diag([1, math.cos(theta), math.cos(theta), np.exp(-1j * phi)])
        fsim[1, 2] = fsim[2, 1] = -1j * math.sin(theta)
        yield (), controls + targets, fsim


def heisenberg(n: int, rng: random.Random) -> Iterator[Block]:
    """Ten Trotter steps of an XXZ model on a twisted torus."""
    yield from start(n, rng)
    bond: np.ndarray = np.eye(4)
    for pauli, angle in ((X, 0.1), (Y, 0.1), (Z, 0.07)):
        bond = bond @ (math.cos(angle) * np.eye(4) - 1j * math.sin(angle) * np.kron(pauli, pauli))
    for _ in range(10):
        for step in (1, 5):
            yield from (((), (q, (q + step) % n), bond) for q in (*range(0, n, 2), *range(1, n, 2)))


def excitations(n: int, rng: random.Random) -> Iterator[Block]:
    """A hundred double excitations, each a rotation between 0011 and 1100."""
    yield from start(n, rng)
    for _ in range(100):
        matrix = np.eye(16)
        matrix[np.ix_([3, 12], [3, 12])] = target_matrix("ry", circuits.angles(rng, 1)).real
        yield (), tuple(rng.sample(range(n), 4)), matrix


def diagonals(n: int, rng: random.Random) -> Iterator[Block]:
    """Four rounds of ten six-qubit cost tables and a mixer."""
    yield from start(n, rng)
    for _ in range(4):
        for _ in range(10):
            yield (), tuple(rng.sample(range(n), 6)), np.diag(np.exp(1j * np.array(circuits.angles(rng, 64))))
        yield from blocks_of(("rx", (0.4,), (q,)) for q in range(n))


KINDS: dict[str, Callable[[int, random.Random], Iterator[Block]]] = {
    **{f"dense{width}": partial(dense, width) for width in (3, 4, 5)},
    **{kind.__name__: kind for kind in (controlled, sycamore, heisenberg, excitations, diagonals)},
}


def blocks(family: str, n: int, seed: int = 1) -> list[Block]:
    """One of the kinds, or of the families of circuits.py."""
    made = KINDS[family](n, random.Random(seed)) if family in KINDS else blocks_of(circuits.gates(family, n, seed))
    return [(controls, targets, np.ascontiguousarray(matrix, complex)) for controls, targets, matrix in made]


def to_json(n: int, circuit: list[Block]) -> str:
    listed = [{"controls": len(controls), "qubits": controls + targets,
               "entries": matrix.view(float).reshape(-1, 2).tolist()}
              for controls, targets, matrix in circuit]  # fmt: skip
    return json.dumps({"qubits": n, "blocks": listed})


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in KINDS:
        sys.exit(f"usage: kinds.py {'|'.join(KINDS)} QUBITS [SEED]")
    print(to_json(int(sys.argv[2]), blocks(sys.argv[1], *map(int, sys.argv[2:]))))
