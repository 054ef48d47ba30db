import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def program():
    """The program that cargo has built, or else the one in the package."""
    command = [os.environ["RIPPLET"]] if "RIPPLET" in os.environ else [sys.executable, "-m", "ripplet"]
    return lambda *words: subprocess.run([*command, *words], capture_output=True, text=True, check=False)


@pytest.fixture
def interrupted():
    """Runs a script, presses Ctrl-C once it has printed a line, and returns the rest of what it prints."""

    def run(script):
        # A shell starts its background jobs deaf to it.
        script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{script}"
        with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE, text=True) as child:
            try:
                assert child.stdout.readline()
                child.send_signal(signal.SIGINT)
                return child.communicate(timeout=60)[0]
            finally:
                child.kill()

    return run
