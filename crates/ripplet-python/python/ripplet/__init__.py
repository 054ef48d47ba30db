"""Rigid bodies, cloth, rope, soft bodies and liquid in one world, with the same bits everywhere.

Units are SI, and y is up.

>>> import ripplet
>>> scene = ripplet.Scene(duration=1)
>>> scene.add("body", "ball", shape={"sphere": 0.1}, position=[0, 10, 0])
>>> world = ripplet.World(scene)
>>> world.step(60)
>>> round(float(world.body("ball").velocities[0, 1]), 2)
-9.81
"""

from ._bake import render, run
from ._errors import Error, InputError, SceneWarning
from ._native import VERSION
from ._nodes import Bodies, Character, Deformable, Fluid, Joint, Vehicle
from ._scene import Scene, built_in_scenes, describe
from ._sweep import sweep
from ._table import Run, Table
from ._world import Hits, Snapshot, World

__version__: str = VERSION
__all__ = [
    "Bodies",
    "Character",
    "Deformable",
    "Error",
    "Fluid",
    "Hits",
    "InputError",
    "Joint",
    "Run",
    "Scene",
    "SceneWarning",
    "Snapshot",
    "Table",
    "Vehicle",
    "World",
    "built_in_scenes",
    "describe",
    "render",
    "run",
    "sweep",
]
