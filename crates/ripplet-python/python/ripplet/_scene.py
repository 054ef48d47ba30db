"""Scenes: opened from files, or built node by node."""

from __future__ import annotations

import difflib
import os
from collections.abc import Mapping
from pathlib import Path

from . import _native
from ._errors import InputError
from ._values import StrPath, as_toml


class Scene:
    """The description of a world, with the nodes and keys of a scene file.

    `Scene(duration=2, gravity=[0, -1.62, 0])` starts an empty one. Its files are relative to the current
    folder. It is checked when it is given to `World`, `run`, `render` or `sweep`.
    """

    def __init__(self, **keys: object) -> None:
        self._native = _native.Scene.parse("scene.toml", "format = 1")
        self._native = self._with({key: value for key, value in keys.items() if value is not None})

    @classmethod
    def open(cls, file_or_name: StrPath) -> Scene:
        """Reads a scene file or, if there is no such file, the built-in scene of that name."""
        scene = cls()
        scene._native = _native.Scene.open(file_or_name)
        return scene

    @classmethod
    def parse(cls, text: str, path: StrPath = "scene.toml") -> Scene:
        """Reads TOML as if it were the file at `path`, which errors name and meshes are relative to."""
        scene = cls()
        scene._native = _native.Scene.parse(path, text)
        return scene

    def add(self, kind: str, name: str, /, **keys: object) -> None:
        """Adds the node `[kind.name]`, in place of any of that name. `describe(kind)` lists its keys."""
        if not name or '"' in name:
            raise InputError(f"{kind}: a name cannot be empty or have a double quote, as {name!r} has")
        assignment = f'{kind}."{name}"={as_toml(keys, f"{kind}.{name}")}'
        self._native = self._native.overridden([(f"Scene.add({kind!r}, {name!r})", assignment)])

    def set(self, key: str, value: object) -> None:
        """Overrides one value, as in `set("fluid.water.fill.0.position", [0, 1, 0])`."""
        self._native = self._with({key: value})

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

    def _with(self, values: Mapping[str, object]) -> _native.Scene:
        return overridden(self._native, values)


def overridden(scene: _native.Scene, values: Mapping[str, object]) -> _native.Scene:
    """A new scene, in whose errors each value is its own place."""
    assignments = [f"{key}={as_toml(value, key)}" for key, value in values.items()]
    return scene.overridden([(assignment[:80], assignment) for assignment in assignments])


def opened(scene: Scene | StrPath) -> _native.Scene:
    """What every function that takes a scene makes of it."""
    return scene._native if isinstance(scene, Scene) else _native.Scene.open(scene)


def built_in_scenes() -> dict[str, str]:
    """The name of each built-in scene, with what it shows."""
    return dict(_native.built_in_scenes())


def describe(kind: str | None = None) -> str:
    """The keys of a kind of node, with their types, units and defaults; or without one, all the kinds."""
    kinds = {name: (about, keys) for name, about, keys in _native.kinds()}
    if kind is None:
        return "\n".join(f"{name}: {about}" for name, (about, _) in kinds.items())
    if kind not in kinds:
        raise InputError(f"there is no kind of node `{kind}`\n  help: {suggestion(kind, list(kinds))}")
    about, keys = kinds[kind]
    return "\n".join([about, *keys])


def suggestion(word: str, choices: list[str]) -> str:
    """The choice nearest to a misspelt word, or else all of them."""
    nearest = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"the choices are {', '.join(choices) or 'none'}"
