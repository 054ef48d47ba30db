"""Scenes: opened from files, or built node by node."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from . import _native
from ._errors import InputError
from ._values import StrPath, as_toml

# Bakes go by a scene's path, so one that has no file must not pass for the user's scene.toml.
NO_FILE = "python-scene.toml"


class Scene:
    """The description of a world, with the nodes and keys of a scene file.

    `Scene(duration=2, gravity=[0, -1.62, 0])` starts an empty one. Its files are relative to the current
    folder. It is checked when it is given to `World`, `run`, `render` or `sweep`.
    """

    __slots__ = ("_native",)

    def __init__(self, **keys: object) -> None:
        empty = _native.Scene.parse(os.path.abspath(NO_FILE), "format = 1")
        self._native = overridden(empty, {key: value for key, value in keys.items() if value is not None})

    @classmethod
    def open(cls, file_or_name: StrPath) -> Scene:
        """Reads a scene file or, if there is no such file, the built-in scene of that name."""
        scene = cls()
        # So that it finds its meshes from any folder.
        scene._native = _native.Scene.open(
            os.path.abspath(file_or_name) if os.path.isfile(file_or_name) else file_or_name
        )
        return scene

    @classmethod
    def parse(cls, text: str, path: StrPath = NO_FILE) -> Scene:
        """Reads TOML as if it were the file at `path`, which errors name and meshes are relative to."""
        scene = cls()
        scene._native = _native.Scene.parse(os.path.abspath(path), text)
        return scene

    def add(self, kind: str, name: str, /, **keys: object) -> None:
        """Adds the node `[kind.name]`, in place of any of that name. `describe(kind)` lists its keys.

        In a scene from a file, the paths of meshes are relative to that file.
        """
        if not name or '"' in name:
            raise InputError(f"{kind}: a name cannot be empty or have a double quote, as {name!r} has")
        assignment = f'{kind}."{name}"={as_toml(keys, f"{kind}.{name}")}'
        self._native = self._native.overridden([(f"Scene.add({kind!r}, {name!r})", assignment)])

    def set(self, key: str, value: object) -> None:
        """Overrides one value, as in `set("fluid.water.fill.0.position", [0, 1, 0])`."""
        self._native = overridden(self._native, {key: value})

    def to_toml(self, folder: StrPath = ".") -> str:
        """The text of a scene file in `folder` with the same values, for the program or the editor."""

        def rename(file: Path) -> str:
            try:
                return Path(os.path.relpath(file, folder)).as_posix()
            except ValueError:  # It is on another drive.
                return file.absolute().as_posix()

        return self._native.to_toml(rename)

    def __repr__(self) -> str:
        return f"<ripplet.Scene {self._native.name()}>"

    def __reduce__(self) -> tuple[Callable[[str, str], Scene], tuple[str, str]]:
        return Scene.parse, (self._native.to_toml(os.path.abspath), f"{self._native.name()}.toml")


def overridden(scene: _native.Scene, values: Mapping[str, object]) -> _native.Scene:
    """A new scene, in whose errors each value is its own place."""
    for key in values:
        _require_node(scene, key)
    assignments = [f"{key}={as_toml(value, key)}" for key, value in values.items()]
    return scene.overridden([(assignment[:80], assignment) for assignment in assignments])


def _require_node(scene: _native.Scene, key: str) -> None:
    """A key of a misspelt node would make a new node, and change nothing that was meant."""
    found = re.match(r'\s*(\w+)\.("[^"]*"|[^.]+)\.', key)
    if found and found[1] in (kind for kind, about, _ in _native.kinds()[1:] if about):
        kind, name = found[1], found[2].strip('"')
        headings = re.findall(rf"^\[{kind}\.(.*)\]$", scene.to_toml(str), re.MULTILINE)
        names = [json.loads(own) if own.startswith('"') else own for own in headings]
        if name not in names:
            raise InputError(f"{key}: there is no {kind} named `{name}`\n  help: {suggestion(name, names)}")


def opened(scene: Scene | StrPath) -> _native.Scene:
    """What every function that takes a scene makes of it."""
    return scene._native if isinstance(scene, Scene) else _native.Scene.open(scene)


def built_in_scenes() -> dict[str, str]:
    """The name of each built-in scene, with what it shows."""
    return dict(_native.built_in_scenes())


def describe(kind: str | None = None) -> str:
    """The keys of a kind of node or table, with their types, units and defaults; or else all the kinds.

    A key that is marked as live can change in a world that is running.
    """
    kinds = {name: (about, keys) for name, about, keys in _native.kinds()}
    if kind is None:
        return "\n".join(f"{name}: {about}" for name, (about, _) in kinds.items() if about)
    if kind not in kinds:
        raise InputError(f"there is no kind of node `{kind}`\n  help: {suggestion(kind, list(kinds))}")
    about, keys = kinds[kind]
    return "\n".join([about, *keys]).strip()


def suggestion(word: str, choices: list[str]) -> str:
    """The choice nearest to a misspelt word, or else all of them."""
    nearest = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"the choices are {', '.join(choices) or 'none'}"
