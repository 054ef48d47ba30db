"""Runs the code of the manual's pages, block by block, as a reader would."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest


def follow(page, program):
    """A block whose first line is `# NAME.EXTENSION` is a file to save. Returns the script's variables."""
    variables = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if name := re.match(r"# (\w+\.\w+)\n", code):
            Path(name[1]).write_text(code)
        elif language == "python" and not code.startswith("# Untried"):
            exec(code, variables)  # noqa: S102
        elif language == "sh":
            for words in (shlex.split(line, comments=True) for line in code.splitlines()):
                if words[0] == "ripplet" and words[1] != "view":
                    said = program(*words[1:])
                    assert (said.returncode, re.findall("warning.*", said.stderr)) == (0, []), said.stderr
    return variables


def test_the_page_on_python(root, program):
    variables = follow(root / "docs/python.md", program)
    assert len(variables["table"]) == 4 and not any(variables["table"]["error"])


def test_the_students_tutorial(root, program):
    variables = follow(root / "docs/tutorials/student.md", program)
    plain, force = variables["plain"], variables["plain"]["load.x"]
    assert Path("forces.png").stat().st_size > 10_000
    # No front is faster than Ritter's 2 sqrt(g h), and it has 0.4 m to go.
    arrival = plain["time"][np.argmax(force > 0.1 * force.max())]
    assert 0.4 / (2 * np.sqrt(9.81 * 0.4)) < arrival < 0.4
    assert max(variables["braked"]) < 0.8 * force.max()


def test_the_artists_tutorial(root, program):
    follow(root / "docs/tutorials/artist.md", program)
    coarse, fine = (json.loads(Path(own, "report.json").read_text()) for own in ("draft", "final"))
    assert fine["counts"]["particles"] > 4 * coarse["counts"]["particles"]
    loads = [np.genfromtxt(f"{own}/probes.csv", delimiter=",", names=True) for own in ("draft", "final")]
    assert loads[1]["loady"][-20:].mean() == pytest.approx(loads[0]["loady"][-20:].mean(), rel=0.25)
    assert all(Path(own).exists() for own in ("draft/preview.gif", "final/usd/scene.usda", "look/still.png"))
