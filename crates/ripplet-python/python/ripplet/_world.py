"""A scene that is running."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError, SceneWarning
from ._nodes import Bodies, Character, Deformable, Fluid, Joint, Vehicle
from ._scene import Scene, overridden, suggestion
from ._values import Floats, StrPath, as_rows

Backend = Literal["cpu", "gpu"]
Simd = Literal["auto", "scalar", "sse", "avx2", "avx512", "neon"]
Series = dict[str, NDArray[np.float64]]


class Snapshot:
    """A world at one instant, from `World.save`. It can be pickled.

    Its bytes leave out the orders of `walk` and `drive`, and open only in a scene with the same keys.
    """

    def __init__(self, moment: _native.Moment) -> None:
        self._moment = moment

    def to_bytes(self) -> bytes:
        """The contents of a file, which every later release can read."""
        return self._moment.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Snapshot:
        """Reads what `to_bytes` wrote. Bytes that were cut short or changed are an `InputError`."""
        return cls(_native.Moment.from_bytes(bytes(memoryview(data))))

    def __reduce__(self) -> tuple[Callable[[bytes], Snapshot], tuple[bytes]]:
        return Snapshot.from_bytes, (self.to_bytes(),)


@dataclass(frozen=True, eq=False)
class Hits:
    """What each of a batch of rays met first."""

    distances: Floats
    """In m; infinite for a miss."""
    points: Floats
    """NaN for a miss."""
    normals: Floats
    """Unit vectors; NaN for a miss."""
    nodes: NDArray[np.object_]
    """Paths such as "body.ball"; empty for a miss."""
    copies: NDArray[np.int32]
    """Which of the node's bodies or soft bodies it was; -1 for a miss."""


def _count(value: SupportsIndex, name: str, most: int) -> int:
    if not isinstance(value, SupportsIndex) or not 0 <= operator.index(value) <= most:
        raise InputError(f"`{name}` must be a whole number from 0 to {most}, but is {value}")
    return operator.index(value)


class World:
    """A scene, or the file or built-in scene of that name, ready to step.

    Threads and SIMD level change the speed, never the result. Steps, rays and pictures release the GIL,
    so several worlds can run in Python's threads at once.
    """

    __slots__ = ("__weakref__", "_native", "_scene", "_warned")

    def __init__(
        self,
        scene: Scene | StrPath,
        *,
        threads: int | None = None,
        simd: Simd = "auto",
        backend: Backend = "cpu",
    ) -> None:
        self._scene = (scene if isinstance(scene, Scene) else Scene.open(scene))._native
        threads = None if threads is None else _count(threads, "threads", 2**31)
        self._native = _native.World(self._scene, threads, simd, backend)
        self._warned = 0
        self._warn()

    def __repr__(self) -> str:
        return f"<ripplet.World {self._scene.name()} at {self.time:g} s>"

    @property
    def steps_taken(self) -> int:
        """The number of steps so far."""
        return self._native.clock()[0]

    @property
    def total_steps(self) -> int:
        """The number of steps in the scene's `duration`. It may go on beyond them."""
        return self._native.clock()[1]

    @property
    def dt(self) -> float:
        """The seconds in a step."""
        return 1 / self._native.clock()[2]

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        steps, _, rate = self._native.clock()
        return steps / rate

    @property
    def state_hash(self) -> str:
        """Of every position and velocity, as in report.json."""
        return f"{self._native.state_hash():016x}"

    @property
    def warnings(self) -> list[str]:
        """What has gone wrong so far without stopping it. Each is also given once as a `SceneWarning`."""
        return self._native.warnings()

    def step(self, count: SupportsIndex = 1) -> None:
        """Takes steps. Ctrl-C stops it between two of them, and it can go on from there."""
        self._native.step(_count(count, "count", 2**63), False)
        self._warn()

    def record(self, count: SupportsIndex | None = None) -> Series:
        """Takes steps, by default to the end of the scene, and returns the columns of probes.csv.

        They are `time` and then the probes' values: a row for now, and one after each step.
        """
        count = max(self.total_steps - self.steps_taken, 0) if count is None else count
        names = ["time", *self._native.probe_columns()]
        rows = np.frombuffer(self._native.step(_count(count, "count", 2**63), True))
        self._warn()
        return dict(zip(names, rows.reshape(-1, len(names)).T.copy(), strict=True))

    def probes(self) -> dict[str, float]:
        """The time and each probe's value now."""
        return {name: float(values[0]) for name, values in self.record(0).items()}

    def set(self, key: str, value: object) -> None:
        """Changes a key of the scene while it runs, as in `set("fluid.water.viscosity", 5)`.

        Materials, solvers, emitters, forces, motors and probes can change so. A change that
        would lose its state is an `InputError`. It builds the scene again, so do not call it in every step.
        """
        scene = overridden(self._scene, {key: value})
        if not self._native.adopt(scene):
            advice = "set it in the scene, for a new World; the same goes if a mesh file has changed"
            raise InputError(f"{key} cannot change while it runs\n  help: {advice}")
        self._scene = scene

    def body(self, name: str) -> Bodies:
        """A body with its copies, the limbs of a figure's ragdoll, or the debris of a fracture."""
        return Bodies(self._native, self._path(name, "body", "figure", "fracture"))

    def deformable(self, name: str) -> Deformable:
        """A cloth, a rope or a soft body."""
        return Deformable(self._native, self._path(name, "cloth", "rope", "soft_body"))

    def fluid(self, name: str) -> Fluid:
        """A liquid."""
        return Fluid(self._native, self._path(name, "fluid"))

    def joint(self, name: str) -> Joint:
        """A joint."""
        return Joint(self._native, self._path(name, "joint"))

    def character(self, name: str) -> Character:
        """A character."""
        return Character(self._native, self._path(name, "character"))

    def vehicle(self, name: str) -> Vehicle:
        """A vehicle."""
        return Vehicle(self._native, self._path(name, "vehicle"))

    def cast_rays(self, origins: ArrayLike, directions: ArrayLike, reach: float = np.inf) -> Hits:
        """Casts rays on all threads, at bodies, deformables and liquid, up to `reach` metres.

        Each array has the shape (n, 3), or (3,) for all the rays. Directions may have any length but zero.
        """
        starts, ways = as_rows(origins, 3, "origins"), as_rows(directions, 3, "directions")
        if len(starts) != len(ways) and 1 not in (len(starts), len(ways)):
            raise InputError(f"there are {len(starts)} origins, but {len(ways)} directions")
        if not ways.any(axis=1).all():
            raise InputError(f"the direction of ray {np.argmin(ways.any(axis=1))} has no length")
        if not reach >= 0:
            raise InputError(f"`reach` must be 0 or more, but is {reach}")
        starts, ways = np.broadcast_arrays(starts, ways)
        rays = np.hstack([starts, ways, np.full((len(starts), 1), reach, np.float32)])
        numbers, owners = self._native.cast_rays(rays.tobytes())
        found = np.frombuffer(numbers, np.float32).reshape(-1, 7)
        nodes, copies = np.frombuffer(owners, np.int32).reshape(-1, 2).T
        paths = np.array([*self._native.paths(), ""], dtype=object)
        return Hits(found[:, 0], found[:, 1:4], found[:, 4:], paths[nodes], copies)

    def save(self) -> Snapshot:
        """Saves everything that later steps depend on."""
        return Snapshot(self._native.save())

    def restore(self, snapshot: Snapshot) -> None:
        """Goes on from a snapshot of the same scene, with the same bits."""
        if not isinstance(snapshot, Snapshot):
            raise InputError("expected a Snapshot\n  help: use World.save, or Snapshot.from_bytes")
        self._native.restore(snapshot._moment)

    def render(
        self, size: tuple[int, int] = (1280, 720), *, samples: int = 2, camera: str | None = None
    ) -> NDArray[np.uint8]:
        """A picture of it now, as sRGB with the shape (height, width, 3). It needs an adapter."""
        width, height = (_count(side, "size", 2**31) for side in size)
        pixels = self._native.render([width, height], _count(samples, "samples", 2**31), camera)
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 3)

    def _warn(self) -> None:
        texts = self._native.warnings()
        new, self._warned = texts[self._warned :], len(texts)
        for text in new:
            warnings.warn(text, SceneWarning, stacklevel=3)

    def _path(self, name: str, *kinds: str) -> str:
        """The first of these kinds that has the name. "kind.name" chooses one."""
        paths = [path for path in self._native.paths() if path.partition(".")[0] in kinds]
        for path in [*(f"{kind}.{name}" for kind in kinds), name]:
            if path in paths:
                return path
        advice = suggestion(name, [path.partition(".")[2] for path in paths])
        raise InputError(f"there is no {' or '.join(kinds)} named `{name}`\n  help: {advice}")
