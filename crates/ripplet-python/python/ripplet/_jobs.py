"""One run of a sweep, packed with its files so that any machine can do it."""

import functools
import hashlib
import json
import os
import pickle
import re
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict
from urllib.parse import unquote

from . import _native
from ._errors import Error, SceneWarning
from ._scene import Scene
from ._world import World


class Outcome(TypedDict, total=False):
    """It has an error, or else all the rest."""

    error: str
    state_hash: str
    warnings: list[str]
    probes: dict[str, list[float]]


@dataclass(frozen=True)
class Job:
    """A scene's text, and the contents of the files that it names."""

    text: str
    files: dict[str, bytes]

    @property
    def key(self) -> str:
        """The same for jobs with the same outcome, since files are named by their contents."""
        return hashlib.sha256(f"{_build()}\n{self.text}".encode()).hexdigest()[:32]


@functools.cache
def _build() -> str:
    """It tells builds of the engine apart, even those with one version."""
    return hashlib.sha256(Path(_native.__file__).read_bytes()).hexdigest()


class Packer:
    """Makes jobs, and reads each file once."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[str, dict[str, bytes]]] = {}

    def pack(self, scene: _native.Scene) -> Job:
        """The job of a scene."""
        files: dict[str, bytes] = {}

        def rename(path: Path) -> str:
            if path not in self._known:
                self._known[path] = _parcel(Path(os.path.abspath(path)))
            name, own = self._known[path]
            files.update(own)
            return name

        return Job(scene.to_toml(rename), files)


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except (OSError, ValueError):
        return None


def _parcel(path: Path) -> tuple[str, dict[str, bytes]]:
    """A file's new name, and it and its companions in a folder that is named by all their contents."""
    data = _contents(path)
    if data is None:
        # The run says so if it needs the file. It does not need a texture.
        return str(path), {}
    found = {own: _contents(own) for own in _companions(path, data)} | {path: data}
    root = os.path.commonpath([own.parent for own in found])
    files = {own.relative_to(root).as_posix(): data for own, data in found.items() if data is not None}
    digests = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    folder = hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:16]
    return f"{folder}/{path.relative_to(root).as_posix()}", {f"{folder}/{k}": v for k, v in files.items()}


def _companions(path: Path, data: bytes) -> list[Path]:
    """The buffers and pictures that a glTF file keeps beside it."""
    if path.suffix.lower() not in (".gltf", ".glb"):
        return []
    text = data[20 : 20 + int.from_bytes(data[12:16], "little")] if data.startswith(b"glTF") else data
    try:
        document = json.loads(text.rstrip(b"\0"))
        uris = [part.get("uri", "data:") for key in ("buffers", "images") for part in document.get(key, [])]
        names = [name for uri in uris if not uri.startswith("data:") for name in (uri, unquote(uri))]
    except (ValueError, AttributeError, TypeError, RecursionError):
        return []  # The engine's own reader will say what is wrong with it.
    return [Path(os.path.normpath(path.parent / name.replace("\\", "/"))) for name in names]


def perform(text: str, files: dict[str, bytes], threads: int) -> Outcome:
    """Runs a job to the end of its scene."""
    with tempfile.TemporaryDirectory(prefix="ripplet-") as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)

        def plain(message: str) -> str:
            """Less the places that exist only here."""
            return re.sub(re.escape(folder) + r".(scene\.toml:\d+: |[0-9a-f]{16}.)?", "", message)

        try:
            # They go back in the outcome.
            warnings.filterwarnings("ignore", category=SceneWarning, module=__name__)
            world = World(Scene.parse(text, Path(folder, "scene.toml")), threads=threads)
            probes = {name: values.tolist() for name, values in world.record().items()}
        except Error as error:
            return {"error": plain(str(error))}
        return {
            "state_hash": world.state_hash,
            "warnings": list(map(plain, world.warnings)),
            "probes": probes,
        }


def serve() -> None:
    """Does the one job that the parent process writes to it."""
    json.dump(perform(*pickle.load(sys.stdin.buffer)), sys.stdout)
