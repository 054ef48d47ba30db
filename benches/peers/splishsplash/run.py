"""Runs a tank of liquid in SPlisHSPlasH, with its default cubic kernel of two spacings.

Arguments: the scene as JSON, and the file to record to, in the format of scenes/src/recording.rs.
"""

import json
import struct
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import numpy.typing as npt
import pysplishsplash as sph

Points = npt.NDArray[np.float64]

STEP = 0.002  # s
XSPH = 0.02
MAX_COMPRESSION_PERCENT = 0.1
WALL_OFFSET = 0.7  # spacings outside the tank
DFSPH, PARTICLE_WALLS, NONE = 4, 0, 0


def lattice(axes: list[Points]) -> Points:
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)


def wall_particles(tank: list[float], spacing: float) -> Points:
    offset = WALL_OFFSET * spacing
    points = lattice(
        [np.linspace(-offset, side + offset, round((side + 2 * offset) / spacing) + 1) for side in tank]
    )
    is_on_wall = ((points == points.min(axis=0)) | (points == points.max(axis=0))).any(axis=1)
    return np.asarray(points[is_on_wall])


def write_bgeo(path: Path, points: Points) -> None:
    """Houdini's classic point format, version 5, with no attributes."""
    header = b"BgeoV" + struct.pack(">9i", 5, len(points), *[0] * 7)
    rows = np.column_stack([points, np.ones(len(points))]).astype(">f4")
    path.write_bytes(header + rows.tobytes() + b"\x00\xff")


def write_scene(folder: Path, job: dict[str, Any]) -> Path:
    spacing = job["spacing"]
    block = lattice([(np.arange(round(side / spacing)) + 0.5) * spacing for side in job["block"]])
    write_bgeo(folder / "fluid.bgeo", block)
    write_bgeo(folder / "walls.bgeo", wall_particles(job["tank"], spacing))
    # A wall must name a mesh, though only its particles act.
    (folder / "wall.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    scene = {
        "Configuration": {
            "particleRadius": spacing / 2,
            "gravitation": [0, -job["gravity"], 0],
            "timeStepSize": STEP,
            "cflMethod": NONE,
            "simulationMethod": DFSPH,
            "boundaryHandlingMethod": PARTICLE_WALLS,
            "DFSPH": {"maxError": MAX_COMPRESSION_PERCENT},
        },
        "Materials": [{"id": "Fluid", "density0": 1000, "viscosityMethod": NONE, "XSPH": {"xsph": XSPH}}],
        "RigidBodies": [{"geometryFile": "wall.obj", "particleFile": "walls.bgeo", "isWall": True}],
        "FluidModels": [{"id": "Fluid", "particleFile": "fluid.bgeo"}],
    }
    path = folder / "scene.json"
    path.write_text(json.dumps(scene))
    return path


def record(scene: Path, job: dict[str, Any], recording: BinaryIO) -> None:
    simulator = sph.Exec.SimulatorBase()
    simulator.init(
        sceneFile=str(scene), outputDir=str(scene.parent), useCache=False, initialPause=False, useGui=False
    )
    simulator.initSimulation()
    fluid = sph.Simulation.getCurrent().getFluidModel(0)
    steps, started = 0, time.perf_counter()

    def field(name: str) -> Points:
        # The buffers have spare rows for emitters.
        return np.array(fluid.getFieldBuffer(name), dtype=np.float64)[: fluid.numActiveParticles()]

    def after_step() -> None:
        nonlocal steps, started
        milliseconds = 1e3 * (time.perf_counter() - started)
        steps += 1
        compression = np.maximum(field("density") / fluid.getDensity0() - 1, 0).mean()
        particles = (
            field("position") if steps % round(job["sample_interval"] / STEP) == 0 else np.empty((0, 3))
        )
        header = [steps * STEP, milliseconds, compression, 0, len(particles), 0]
        recording.write(np.concatenate([header, particles.ravel()]).astype("<f4").tobytes())
        started = time.perf_counter()

    simulator.setTimeStepCB(after_step)
    simulator.setValueFloat(simulator.STOP_AT, job["duration"] - STEP / 2)
    simulator.runSimulation()


def main() -> None:
    job = json.loads(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder, open(sys.argv[2], "wb") as recording:
        record(write_scene(Path(folder), job), job, recording)


if __name__ == "__main__":
    main()
