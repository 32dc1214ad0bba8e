"""What the installed package holds: the command, the back ends, the stubs; and the manual's snippets."""

import ctypes
import json
import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

import kronket

PACKAGE = Path(kronket.__file__).parent


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False, **options)


def test_the_command(project):
    done = python("-m", "kronket", "run", project / "examples/bell.qasm", "--json")
    assert set(json.loads(done.stdout)["counts"]) == {"00", "11"}
    assert python("-m", "kronket", "run", "absent.qasm").returncode == 2


@pytest.mark.skipif(not (PACKAGE / "lib").is_dir(), reason="the package is not from a wheel")
def test_the_wheel_stands_alone():
    version = subprocess.check_output([Path(sys.executable).parent / "kronket", "--version"], text=True)
    assert metadata.version("kronket") == kronket.__version__ in version
    assert (PACKAGE / "py.typed").exists()
    lacks_cublas = (PACKAGE / "NOTICES.txt").exists() and not any(PACKAGE.parent.glob("nvidia/*/lib/libcublas.*"))
    for library in (PACKAGE / "lib").iterdir():
        if not (lacks_cublas and "cuda-compute" in library.name):
            ctypes.CDLL(library)
    loaded = set(re.findall(r"/.*/libkronket.*", Path("/proc/self/maps").read_text()))
    assert {Path(library).parent for library in loaded} == {PACKAGE / "lib"}


@pytest.mark.parametrize("backend", kronket.list_backends(), ids=lambda backend: backend.backend)
def test_each_back_end_loads_and_agrees_with_the_reference(backend):
    if not backend.devices:
        assert backend.backend not in os.environ.get("KRONKET_TEST_REQUIRE", ""), backend.problem
        pytest.skip(backend.problem)
    circuit = kronket.library.random(8, 5, seed=1)
    state = kronket.Simulator(backend.backend).simulate(circuit)
    assert state.device.backend == backend.backend
    np.testing.assert_allclose(state, kronket.Simulator("eigen").simulate(circuit), atol=1e-12)


@pytest.mark.parametrize("extra", ["cirq", "pennylane", "qiskit"])
def test_the_core_needs_no_extra(extra):
    hidden = f"import sys; sys.modules['{extra}'] = None; import kronket; print('core'); import kronket.{extra}"
    done = python("-c", hidden)
    assert done.stdout == "core\n"
    assert f"kronket[{extra}]" in done.stderr


def test_the_stubs_are_those_of_the_module(tmp_path):
    python("-m", "nanobind.stubgen", "-m", "kronket._core", "-o", tmp_path / "_core.pyi")
    assert (tmp_path / "_core.pyi").read_text() == (PACKAGE / "_core.pyi").read_text(), "see docs/testing.md, Python"


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{name}.md" for name in ("observables", "python", "cirq", "pennylane", "qiskit"))]
)
def test_the_snippets_of_a_page_run_in_order_and_print_what_it_shows(page, project, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(project / "examples")
    monkeypatch.chdir(tmp_path)
    pattern = r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?"
    snippets = re.findall(pattern, (project / page).read_text(), re.DOTALL | re.MULTILINE)
    assert snippets or page == "README.md"
    names = {}
    for code, shown in snippets:
        exec(code, names)  # noqa: S102
        printed = capsys.readouterr().out
        assert not shown or printed == shown, code
