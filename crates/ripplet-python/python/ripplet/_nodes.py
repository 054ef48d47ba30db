"""What the nodes of a scene have become in a world.

Every array is a read-only copy, so a step never changes it. To change the world, assign a whole array,
or one row for all.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError
from ._values import Floats, as_rows


class _Node:
    # A misspelt attribute must not pass for a change to the world.
    __slots__ = ("_path", "_world")

    def __init__(self, world: _native.World, path: str) -> None:
        self._world = world
        self._path = path

    def __repr__(self) -> str:
        return f"<ripplet.{type(self).__name__} {self._path}>"

    def _read(self, field: str) -> bytes:
        return self._world.read(self._path, field)

    def _numbers(self, field: str) -> Floats:
        return np.frombuffer(self._read(field), np.float32)

    def _rows(self, field: str, width: int) -> Floats:
        return self._numbers(field).reshape(-1, width)

    def _write(self, field: str, values: ArrayLike, width: int = 3) -> None:
        self._world.write(self._path, field, as_rows(values, width, field).tobytes())


class Bodies(_Node):
    """The rigid bodies of one node, a row each: its copies, a figure's limbs or a fracture's debris."""

    __slots__ = ()

    @property
    def positions(self) -> Floats:
        """Of their origins, in m, with the shape (n, 3). To set them is a jump."""
        return self._rows("positions", 3)

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._write("positions", values)

    @property
    def rotations(self) -> Floats:
        """Quaternions as x, y, z, w, with the shape (n, 4)."""
        return self._rows("rotations", 4)

    @rotations.setter
    def rotations(self, values: ArrayLike) -> None:
        self._write("rotations", values, 4)

    @property
    def velocities(self) -> Floats:
        """Of their centres of mass, in m/s."""
        return self._rows("velocities", 3)

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._write("velocities", values)

    @property
    def angular_velocities(self) -> Floats:
        """In rad/s, about the world's axes."""
        return self._rows("angular_velocities", 3)

    @angular_velocities.setter
    def angular_velocities(self, values: ArrayLike) -> None:
        self._write("angular_velocities", values)

    @property
    def masses(self) -> Floats:
        """In kg, with the shape (n,)."""
        return self._numbers("masses")

    @property
    def forces(self) -> Floats:
        """From contacts and liquids, in N: the mean over the last step."""
        return self._rows("forces", 3)

    def apply_force(self, force: ArrayLike) -> None:
        """Pushes on their centres of mass throughout the next step, in N."""
        self._write("force", force)

    def apply_torque(self, torque: ArrayLike) -> None:
        """Twists them throughout the next step, in N m."""
        self._write("torque", torque)

    def apply_impulse(self, impulse: ArrayLike) -> None:
        """Strikes their centres of mass now, in N s."""
        self._write("impulse", impulse)


class Vehicle(Bodies):
    """A car. Its one body is its chassis."""

    __slots__ = ()

    @property
    def speed(self) -> float:
        """Forwards, in m/s."""
        return float(self._numbers("speed")[0])

    def drive(
        self, throttle: float = 0, *, brake: float = 0, handbrake: float = 0, steering: float = 0
    ) -> None:
        """Takes over from the scene until the next call. Each is from 0 to 1, or to -1 for back and right."""
        self._world.drive(self._path, [throttle, brake, handbrake, steering])


class Character(_Node):
    """A capsule that walks."""

    __slots__ = ()

    @property
    def position(self) -> Floats:
        """Of its feet, in m."""
        return self._numbers("position")

    @property
    def velocity(self) -> Floats:
        """In m/s."""
        return self._numbers("velocity")

    @property
    def is_on_ground(self) -> bool:
        """Whether it stands on something."""
        return any(self._read("is_on_ground"))

    def walk(self, velocity: ArrayLike) -> None:
        """Takes over from the scene: it keeps this velocity over the ground until the next call."""
        rows = as_rows(velocity, 3, "velocity")
        if len(rows) != 1:
            raise InputError(f"`velocity` must have 1 row, but has {len(rows)}")
        self._world.walk(self._path, rows[0].tolist())

    def jump(self, speed: float = 4.5) -> None:
        """Leaves the ground at this speed in the next step, if it is on the ground."""
        self._world.jump(self._path, speed)


class Deformable(_Node):
    """A cloth, a rope, or the copies of a soft body one after another."""

    __slots__ = ()

    @property
    def positions(self) -> Floats:
        """Of its vertices, in m, with the shape (n, 3). To set them is a jump, and leaves them at rest."""
        return self._rows("positions", 3)

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._write("positions", values)

    @property
    def velocities(self) -> Floats:
        """In m/s. Pinned vertices keep theirs."""
        return self._rows("velocities", 3)

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._write("velocities", values)

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """Its surface, as rows of three indices into `positions`. A rope has none."""
        return np.frombuffer(self._read("triangles"), np.uint32).reshape(-1, 3)


class Fluid(_Node):
    """The particles of a liquid, oldest first."""

    __slots__ = ()

    @property
    def positions(self) -> Floats:
        """In m, with the shape (n, 3). To set them is a jump."""
        return self._rows("positions", 3)

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._write("positions", values)

    @property
    def velocities(self) -> Floats:
        """In m/s."""
        return self._rows("velocities", 3)

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._write("velocities", values)

    @property
    def pressures(self) -> Floats:
        """In Pa, with the shape (n,)."""
        return self._numbers("pressures")

    @property
    def ids(self) -> NDArray[np.uint64]:
        """Each particle keeps its own for as long as it lasts."""
        return np.frombuffer(self._read("ids"), np.uint64)


class Joint(_Node):
    """A joint between two bodies."""

    __slots__ = ()

    @property
    def force(self) -> Floats:
        """On its second body, in N: the mean over the last step."""
        return self._numbers("force")

    @property
    def torque(self) -> Floats:
        """The same, in N m."""
        return self._numbers("torque")

    @property
    def is_broken(self) -> bool:
        """Whether its load has passed `break_force` or `break_torque`."""
        return any(self._read("is_broken"))
