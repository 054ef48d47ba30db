"""Runs cloth or a pile of soft cubes in PositionBasedDynamics. benches/README.md explains the settings.

Arguments: the scene as JSON, and the file to record to, in the format of scenes/src/recording.rs.
"""

import itertools
import json
import math
import sys
import time
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import numpy.typing as npt
import pypbd as pbd


@dataclass
class Stepping:
    calls: int  # to the engine in a step; each detects collisions once
    substeps: int  # in a call
    iterations: int  # over positions in a substep
    velocity_iterations: int  # in a call; only contacts need them


STEP = 1 / 60  # s
CLOTH_STEPPING = Stepping(calls=1, substeps=43, iterations=1, velocity_iterations=0)
PILE_STEPPING = Stepping(calls=16, substeps=1, iterations=1, velocity_iterations=2)
BENDING_FREQUENCY = 10.0  # Hz, as in Rapier
CONTACT_TOLERANCE = 0.005  # m
DISTANCE_FIELD_CELLS = 8
DISTANCE_CONSTRAINTS, XPBD_FEM = 1, 3


def add_cloth(model: pbd.SimulationModel, cloth: dict[str, Any]) -> None:
    count = cloth["resolution"]
    along = np.linspace(0, cloth["side"], count)
    triangles = []
    for row, column in itertools.product(range(count - 1), repeat=2):
        a, b, c, d = (row * count + column + offset for offset in (0, 1, count, count + 1))
        triangles += [a, d, b, a, c, d] if (row + column) % 2 == 0 else [a, c, b, b, c, d]
    mesh = model.addTriangleModel([[x, 0, z] for z in along for x in along], triangles)
    particles, mass = model.getParticles(), cloth["mass"] / count**2
    for vertex in range(count**2):
        particles.setMass(vertex, 0 if vertex in cloth["pinned"] else mass)
    bending = 0.5 * mass * (math.tau * BENDING_FREQUENCY) ** 2
    model.addClothConstraints(mesh, DISTANCE_CONSTRAINTS, 1.0, 0, 0, 0, 0, 0, False, False)
    for vertex in range(count**2):
        if vertex % count + 2 < count:
            model.addDistanceConstraint_XPBD(vertex, vertex + 2, bending)
        if vertex // count + 2 < count:
            model.addDistanceConstraint_XPBD(vertex, vertex + 2 * count, bending)


def tetrahedra(cells: int) -> list[int]:
    """Five to a cell, mirrored from each cell to the next so that their faces match."""
    count, indices = cells + 1, []
    for cell in itertools.product(range(cells), repeat=3):
        corners = np.array(list(itertools.product((0, 1), repeat=3))) + cell
        is_even = corners.sum(axis=1) % 2 == 0
        core = corners[is_even]
        tips = [np.vstack([tip, core[abs(core - tip).sum(axis=1) == 1]]) for tip in corners[~is_even]]
        for points in [core, *tips]:
            order = [0, 1, 2, 3] if np.linalg.det(points[1:] - points[0]) > 0 else [0, 2, 1, 3]
            indices += (points[order] @ [count**2, count, 1]).tolist()
    return indices


def add_fixed_box(model: pbd.SimulationModel, detection: pbd.CollisionDetection, box: dict[str, Any]) -> Any:
    vertices, mesh = pbd.VertexData(), pbd.IndexedFaceMesh()
    for corner in itertools.product((-0.5, 0.5), repeat=3):
        vertices.addVertex(corner)
    mesh.initMesh(8, 18, 12)
    for a, b, c, d in [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]:
        mesh.addFace([a, b, c])
        mesh.addFace([a, c, d])
    mesh.buildNeighbors()
    index = len(model.getRigidBodies())
    body = model.addRigidBody(
        1, vertices, mesh, box["position"], scale=box["size"], generateCollisionObject=False
    )
    body.setMass(0)
    kind, corners = pbd.CollisionObject.RigidBodyCollisionObjectType, body.getGeometry().getVertexDataLocal()
    detection.addCollisionBox(index, kind, corners, 0, 8, box["size"], False, False)
    return body


def add_pile(model: pbd.SimulationModel, detection: pbd.CollisionDetection, pile: dict[str, Any]) -> None:
    detection.setTolerance(CONTACT_TOLERANCE)
    along = np.linspace(-0.5, 0.5, pile["cells"] + 1) * pile["side"]
    lattice, indices = np.array(list(itertools.product(along, repeat=3))), tetrahedra(pile["cells"])
    cubes = [
        model.addTetModel(lattice + centre, indices, True, True, [DISTANCE_FIELD_CELLS] * 3)
        for centre in pile["centres"]
    ]
    particles, mass = model.getParticles(), pile["density"] * pile["side"] ** 3 / len(lattice)
    for vertex in range(particles.size()):
        particles.setMass(vertex, mass)
    for cube in cubes:
        model.addSolidConstraints(
            cube, XPBD_FEM, pile["young_modulus"], pile["poisson_ratio"], 0, False, False
        )
    for body in cubes + [add_fixed_box(model, detection, box) for box in pile["pit"]]:
        # The engine adds the frictions of two bodies.
        body.setFrictionCoeff(0.5 * pile["friction"])
        body.setRestitutionCoeff(0)


def surfaces(model: pbd.SimulationModel) -> npt.NDArray[np.float64]:
    # The faces are a view of the mesh, which must outlive them.
    meshes = [cube.getSurfaceMesh() for cube in model.getTetModels()]
    faces = [mesh.getFaces() for mesh in meshes]
    return np.array(faces, dtype=np.float64).reshape(-1, 3)


def record(simulation: pbd.Simulation, stepping: Stepping, job: dict[str, Any], recording: BinaryIO) -> None:
    model, solver, controller = simulation.getModel(), simulation.getTimeStep(), pbd.TimeStepController
    pbd.TimeManager.getCurrent().setTimeStepSize(STEP / stepping.calls)
    solver.setValueUInt(controller.NUM_SUB_STEPS, stepping.substeps)
    solver.setValueUInt(controller.MAX_ITERATIONS, stepping.iterations)
    solver.setValueUInt(controller.MAX_ITERATIONS_V, stepping.velocity_iterations)
    for step in range(1, round(job["duration"] / STEP) + 1):
        started = time.perf_counter()
        for _ in range(stepping.calls):
            solver.step(model)
        milliseconds = 1e3 * (time.perf_counter() - started)
        vertices = triangles = np.empty((0, 3))
        if step % round(job["sample_interval"] / STEP) == 0:
            vertices, triangles = np.array(model.getParticles().getVertices()), surfaces(model)
        header = [step * STEP, milliseconds, 0, 0, len(vertices), len(triangles)]
        recording.write(np.concatenate([header, vertices.ravel(), triangles.ravel()]).astype("<f4").tobytes())


def main() -> None:
    job = json.loads(sys.argv[1])
    simulation = pbd.Simulation.getCurrent()
    simulation.initDefault()
    if "cloth" in job:
        add_cloth(simulation.getModel(), job["cloth"])
    else:
        add_pile(simulation.getModel(), simulation.getTimeStep().getCollisionDetection(), job["pile"])
    with open(sys.argv[2], "wb") as recording:
        record(simulation, CLOTH_STEPPING if "cloth" in job else PILE_STEPPING, job, recording)


if __name__ == "__main__":
    main()
