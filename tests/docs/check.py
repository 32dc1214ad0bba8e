"""Compiles or runs every snippet of the manual, and checks its links. docs/testing.md gives the conventions.

usage: check.py KRONKET COMPILER [FLAG ...], from the project's root.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
KRONKET = Path(sys.argv[1]).resolve()
COMPILER, *FLAGS = sys.argv[2:]
FENCE = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
# These build or install the project, which CI does in steps of its own.
BUILD_STEP = re.compile(r"(\w+=\S* )*(\./dev|\.ci/run|cmake|cpack|pip|git|sudo)\b")
INCLUDE = re.compile(r"^#include.*\n", re.MULTILINE)


@dataclass
class Snippet:
    page: Path
    line: int
    language: str
    name: str
    text: str
    output: "str | None" = None

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    def is_excerpt(self):
        return bool(self.name) and (ROOT / self.name).exists()

    def is_fragment(self):
        return self.language == "cpp" and not self.is_excerpt() and "int main(" not in self.text


def snippets_of(page):
    text = page.read_text()
    snippets, end = [], 0
    for fence in FENCE.finditer(text):
        if fence[1] == "text" and snippets and not text[end : fence.start()].strip():
            snippets[-1].output = fence[3]
        else:
            snippets.append(Snippet(page, text.count("\n", 0, fence.start()) + 2, *fence.groups()))
        end = fence.end()
    return snippets


def one_program(fragments):
    """Each fragment becomes a function, which the program's argument picks."""
    includes = "".join(line for fragment in fragments for line in INCLUDE.findall(fragment.text))
    source = f"#include <kronket/kronket.hpp>\n#include <fstream>\n#include <iostream>\n{includes}"
    source += "using namespace kronket;\nvoid (*const fragments[])() = {\n"
    for fragment in fragments:
        body = INCLUDE.sub("\n", fragment.text)
        source += f'[] {{\n#line {fragment.line} "{fragment.page}"\n{body}}},\n'
    return source + "};\nint main(int, char** argv) { fragments[std::stoi(argv[1])](); }\n"


def without_device(text):
    return re.sub(r"on cpu \(.*?\)", "on cpu", text)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Manual(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        (self.folder / "build").mkdir()
        (self.folder / "build/bin").symlink_to(KRONKET.parent)
        self.last_output = ""

    def run_here(self, command, may_fail=False, given=""):
        environment = {**os.environ, "PATH": f"{KRONKET.parent}:{os.environ['PATH']}", "HOME": str(self.folder)}
        environment.pop("COLUMNS", None)
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command] if isinstance(command, str) else command,
            cwd=self.folder,
            env=environment,
            input=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        self.assertTrue(may_fail or done.returncode == 0, f"{command}\n{done.stdout}")
        self.last_output = done.stdout
        return done.stdout

    def build(self, name, source):
        (self.folder / f"{name}.cpp").write_text(source)
        self.run_here([COMPILER, "-std=c++20", "-Wall", "-Wextra", "-Werror", f"{name}.cpp", "-o", name, *FLAGS])

    def check_cpp(self, snippet):
        if snippet.is_fragment():
            output = self.run_here(f"./fragments {self.fragments.index(snippet)}")
        else:
            self.build("program", snippet.text)
            output = self.run_here("./program")
        if snippet.output is not None:
            self.assertEqual(output, snippet.output)

    def check_sh(self, snippet):
        lines = snippet.text.replace("\\\n", "").splitlines()
        self.run_here("\n".join(line for line in lines if not BUILD_STEP.match(line)))

    def check_console(self, snippet):
        for session in re.split(r"^\$ ", snippet.text, flags=re.MULTILINE)[1:]:
            command, shown = session.split("\n", 1)
            output = self.run_here(command, may_fail="error: " in shown)
            self.assertEqual(without_device(output), without_device(shown))

    def check_qasm(self, snippet):
        self.run_here("kronket validate -", given=snippet.text)

    def check_json(self, snippet):
        shown = json.loads(snippet.text)
        if "schema" in shown:
            self.assertEqual(list(shown), list(json.loads(self.last_output)))
        else:
            self.run_here("kronket run examples/bell.qasm --noise /dev/stdin", given=snippet.text)

    def check(self, snippet):
        if snippet.is_excerpt():
            lines = [line.strip() for line in (ROOT / snippet.name).read_text().splitlines()]
            for line in filter(None, snippet.text.splitlines()):
                self.assertIn(line.strip(), lines)
        elif snippet.name:
            (self.folder / snippet.name).write_text(snippet.text)
            self.assertGreater(snippet.page.read_text().count(snippet.name), 1, "nothing uses this file")
        elif snippet.language != "python":
            getattr(self, f"check_{snippet.language}")(snippet)

    def test_snippets(self):
        snippets = [snippet for page in PAGES for snippet in snippets_of(page)]
        self.fragments = [snippet for snippet in snippets if snippet.is_fragment()]
        self.build("fragments", one_program(self.fragments))
        for snippet in snippets:
            with self.subTest(str(snippet)):
                self.check(snippet)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", FENCE.sub("", page.read_text())):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual([page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme], [])

    def test_every_option_is_described(self):
        options = set(re.findall(r"'\*?(--[\w-]+)", self.run_here("kronket completion zsh")))
        self.assertIn("--shots", options)
        self.assertEqual(options - set(re.findall(r"--[\w-]+", (ROOT / "docs/cli.md").read_text())), set())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
