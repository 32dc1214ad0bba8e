"""Starts a fuzzer's corpus with the project's own files of its kind, and with the strings in its reader's tests.

usage: fuzz_seeds.py NAME FOLDER
"""

import hashlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
READER_TESTS = "tests/sim/files/readers_test.cpp"
SOURCES = {
    "qasm": ["examples/*.qasm", "tests/**/*.qasm", "tests/circuits/qasm/**/*.cpp", "tests/circuits/execution/*.cpp"],
    "noise": ["examples/*.json", "tests/compatibility/*/noise.json", "tests/sim/run/noise*.cpp", READER_TESTS],
    "pauli": ["tests/compatibility/*/*.txt", READER_TESTS],
    "sweep": ["examples/*.csv", "tests/compatibility/*/*.csv", READER_TESTS],
    "npy": ["tests/compatibility/*/*.npy"],
}
LITERAL = rb'R"(\w*)\((.*?)\)\1"|"((?:[^"\\\n]|\\.)*)"'


def strings_in(source):
    """Literals with only blanks between them are one string."""
    strings, end = [b""], 0
    for literal in re.finditer(LITERAL, source, re.DOTALL):
        if source[end : literal.start()].strip():
            strings.append(b"")
        strings[-1] += literal[2] or (literal[3] or b"").decode("unicode_escape").encode()
        end = literal.end()
    return strings


name, folder = sys.argv[1:]
Path(folder).mkdir(parents=True, exist_ok=True)
for path in (path for pattern in SOURCES[name] for path in ROOT.glob(pattern)):
    for seed in strings_in(path.read_bytes()) if path.suffix == ".cpp" else [path.read_bytes()]:
        Path(folder, hashlib.sha256(seed).hexdigest()).write_bytes(seed)
