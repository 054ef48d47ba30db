"""`ripplet run` and `ripplet render`, as functions. Each argument is the flag of its name."""

import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from ._errors import SceneWarning
from ._scene import Scene, opened
from ._values import StrPath, as_toml
from ._world import Backend, Simd

Progress = Callable[[int, int], object]


def run(
    scene: Scene | StrPath = "wave",
    out: StrPath | None = None,
    *,
    duration: float | None = None,
    set: Mapping[str, object] | None = None,
    export: str | Sequence[str] = (),
    fps: float | None = None,
    up: Literal["y", "z"] | None = None,
    preview: bool = True,
    threads: int | None = None,
    simd: Simd = "auto",
    backend: Backend = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Bakes a scene to probes.csv, preview.gif and report.json in `out`, and returns the report.

    `export` names any of vtk, usd, gltf, ply and obj. `progress` is called with the steps taken and the
    steps in all. Ctrl-C leaves whole files, and a checkpoint for `resume`.
    """
    flags = {
        "out": out,
        "duration": duration,
        "export": _joined(export),
        "fps": fps,
        "up": up,
        "no-preview": not preview,
        "threads": threads,
        "simd": simd,
        "backend": backend,
        "resume": bool(resume),
        "overwrite": bool(overwrite),
    }
    return _bake("run", scene, flags, set, progress)


def render(
    scene: Scene | StrPath = "wave",
    out: StrPath | None = None,
    *,
    duration: float | None = None,
    set: Mapping[str, object] | None = None,
    format: Literal["png", "jpg", "gif", "mp4"] = "png",
    size: tuple[int, int] = (1280, 720),
    samples: int = 2,
    fps: float = 30,
    still: bool = False,
    camera: str | None = None,
    overlay: str | Sequence[str] = (),
    threads: int | None = None,
    simd: Simd = "auto",
    backend: Backend = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """As `run`, with rendered pictures or a film in place of the preview. It needs an adapter.

    `still` draws only the last frame. `overlay` names any of wireframe, contacts, joints, boxes and sleep.
    """
    flags = {
        "out": out,
        "duration": duration,
        "format": format,
        "size": "x".join(map(str, size)),
        "samples": samples,
        "fps": fps,
        "still": bool(still),
        "camera": camera,
        "overlay": _joined(overlay),
        "threads": threads,
        "simd": simd,
        "backend": backend,
        "resume": bool(resume),
        "overwrite": bool(overwrite),
    }
    return _bake("render", scene, flags, set, progress)


def _joined(words: str | Sequence[str]) -> str | None:
    return (words if isinstance(words, str) else ",".join(words)) or None


def _bake(
    command: str,
    scene: Scene | StrPath,
    flags: Mapping[str, object],
    overrides: Mapping[str, object] | None,
    progress: Progress | None,
) -> dict[str, Any]:
    words = [f"--set={key}={as_toml(value, key)}" for key, value in (overrides or {}).items()]
    for name, value in flags.items():
        if isinstance(value, bool):
            words += [f"--{name}"] * value
        elif value is not None:
            words.append(f"--{name}={os.fspath(value) if isinstance(value, os.PathLike) else value}")

    def warn(text: str) -> None:
        warnings.warn(text, SceneWarning, stacklevel=4)

    folder = opened(scene).bake(command, words, warn, progress or (lambda *_: None))
    report: dict[str, Any] = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    return report
