"""Opens exports with other people's readers, and compares them with the probes and with theory. `.ci/exports` runs it."""

import csv
import json
import os
import subprocess
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import pyvista
from numpy.testing import assert_allclose, assert_array_equal
from plyfile import PlyData
from pxr import Usd, UsdGeom, UsdValidation

HERE = Path(__file__).parent
OUT = Path(os.environ["EXPORTS"])
FRAMES, FPS, STEPS_IN_A_FRAME = 48, 24, 5
POURED, SPACING = 0.002, 0.01


def bake(scene, name, *flags):
    command = [os.environ["RIPPLET"], "run", HERE / scene, "--out", OUT / name, "--no-preview", "--overwrite"]
    subprocess.run([*command, "--export", "vtk,usd,gltf,ply,obj", "--fps", str(FPS), *flags], check=True)
    return OUT / name


@pytest.fixture(scope="module")
def pour():
    return bake("pour.toml", "pour")


@pytest.fixture(scope="module")
def awkward():
    return bake("awkward.toml", "awkward")


@pytest.fixture(scope="module")
def probes(pour):
    """The columns that start with a text, in the row of each frame."""
    rows = list(csv.DictReader((pour / "probes.csv").open()))[::STEPS_IN_A_FRAME]
    return lambda start: np.array([[float(row[key]) for key in row if key.startswith(start)] for row in rows])


def series(folder, parts):
    """For each frame of the VTK series, its time and its parts by name."""
    reader = pyvista.get_reader(folder / "vtk/scene.pvd")
    for time in reader.time_values:
        reader.set_active_time_value(time)
        yield time, dict(zip(parts, reader.read(), strict=True))


@pytest.fixture(scope="module")
def frames(pour):
    return list(series(pour, ["cube", "ground", "pouch", "water", "surface"]))


def bounds(points):
    return np.concatenate([np.min(points, 0), np.max(points, 0)])


def columns(vertices, *names):
    return np.stack([vertices[name] for name in names], -1)


def z_up(points):
    x, y, z = np.moveaxis(np.asarray(points), -1, 0)
    return np.stack([x, -z, y], -1)


def test_vtk_has_every_frame_where_the_probes_say(frames, probes):
    assert_allclose([time for time, _ in frames], np.arange(FRAMES) / FPS, atol=1e-12)
    assert frames[0][1]["water"].n_points == 0
    for number, (_, parts) in enumerate(frames):
        assert_allclose(parts["cube"].points.mean(0), probes("cube.")[number], atol=1e-5)
        assert_allclose(bounds(parts["pouch"].points), probes("pouch.")[number], atol=1e-5)
        assert parts["cube"].volume == pytest.approx(0.001, rel=1e-4)
        if number > 0:
            assert_allclose(bounds(parts["water"].points), probes("water.")[number], atol=1e-5)
            assert_allclose(parts["water"]["velocity"].mean(0), probes("flow.")[number], atol=1e-4)


def test_the_cube_falls_and_spins_as_theory_says(frames):
    for time, parts in frames[:8]:
        cube = parts["cube"]
        spin = np.cross([1, 2, 3], cube.points - cube.points.mean(0))
        assert_allclose(cube["velocity"], spin + [0, -9.81 * time, 0], atol=2e-3)


def test_particles_keep_their_ids(frames):
    for (_, before), (_, after) in pairwise(frames[1:]):
        ids, count = after["water"]["id"], before["water"].n_points
        assert len(set(ids)) == len(ids)
        assert_array_equal(ids[:count], before["water"]["id"])
    # Once the water is calm, each has moved by about its own velocity. Swapped, they would be spacings off.
    before, after = (parts["water"] for _, parts in frames[-2:])
    expected = before.points + (before["velocity"] + after["velocity"]) / (2 * FPS)
    assert np.median(np.linalg.norm(after.points - expected, axis=1)) < 0.2 * SPACING


def test_the_cloth_has_its_velocity(frames):
    before, now, after = (parts["pouch"] for _, parts in frames[:3])
    middle = np.argmin(np.linalg.norm(before.points[:, [0, 2]] - [0.08, 0.08], axis=1))
    slope = (after.points[middle] - before.points[middle]) * FPS / 2
    assert slope[1] < -0.1 and now["velocity"][middle][1] == pytest.approx(slope[1], rel=0.3)


def test_the_pressure_is_that_of_the_depth(frames):
    assert (frames[-1][1]["water"]["density"] == 1000).all()
    # The pouch still bobs, so over a third of a second; and without the drops on the floor.
    pools = [parts["water"] for _, parts in frames[-8:]]
    heights = np.concatenate([pool.points[:, 1] for pool in pools])
    pressures = np.concatenate([pool["pressure"] for pool in pools])
    slope = np.polyfit(heights[heights > 0.1], pressures[heights > 0.1], 1)[0]
    assert slope == pytest.approx(-9810, rel=0.2)


def test_the_surface_is_closed_and_holds_what_was_poured(frames, probes):
    assert probes("poured")[-1, 0] == pytest.approx(POURED, rel=0.02)
    for number, (_, parts) in list(enumerate(frames))[1:]:
        surface = parts["surface"]
        assert surface.is_manifold and surface.n_open_edges == 0
        assert surface.volume == pytest.approx(probes("poured")[number, 0], rel=0.1)
        assert surface["velocity"].shape == surface.points.shape
    assert frames[1][1]["surface"]["velocity"][:, 1].mean() == pytest.approx(probes("flow.y")[1, 0], rel=0.1)


def test_usd_has_the_same_motion(pour, frames, probes):
    stage = Usd.Stage.Open(str(pour / "usd/scene.usda"))
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (0, FRAMES - 1)
    assert stage.GetTimeCodesPerSecond() == stage.GetFramesPerSecond() == FPS
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (1, "Y")
    cube = UsdGeom.Mesh.Get(stage, "/World/body_cube/shape")
    water = UsdGeom.Points.Get(stage, "/World/fluid_water")
    assert water.GetPointsAttr().GetTimeSamples() == list(range(FRAMES))
    assert len(water.GetPointsAttr().Get(0)) == 0
    for number, (_, parts) in list(enumerate(frames))[1:]:
        place = cube.ComputeLocalToWorldTransform(number)
        assert_allclose(place.ExtractTranslation(), probes("cube.")[number], atol=1e-5)
        assert_allclose(
            [place.Transform(at) for at in cube.GetPointsAttr().Get()], parts["cube"].points, atol=1e-5
        )
        for name, prim in [("pouch", "cloth_pouch"), ("water", "fluid_water"), ("surface", "surface_water")]:
            thing = UsdGeom.PointBased.Get(stage, f"/World/{prim}")
            assert_array_equal(thing.GetPointsAttr().Get(number), parts[name].points)
            assert_array_equal(thing.GetVelocitiesAttr().Get(number), parts[name]["velocity"])
            if name != "water":
                corners = UsdGeom.Mesh(thing).GetFaceVertexIndicesAttr().Get(number)
                assert_array_equal(corners, parts[name].regular_faces.ravel())
        assert_array_equal(water.GetIdsAttr().Get(number), parts["water"]["id"])
        for field in ["density", "pressure"]:
            assert_array_equal(
                UsdGeom.PrimvarsAPI(water).GetPrimvar(field).Get(number), parts["water"][field]
            )


def test_ply_and_obj_have_the_same_geometry(pour, frames):
    for number in [1, 20, FRAMES - 1]:
        parts = frames[number][1]
        for name, stem in [("cube", "body_cube"), ("water", "fluid_water"), ("surface", "surface_water")]:
            mesh = pyvista.read(pour / f"ply/{stem}_{number:05}.ply")
            assert_array_equal(mesh.points, parts[name].points)
            vertices = PlyData.read(pour / f"ply/{stem}_{number:05}.ply")["vertex"]
            assert_array_equal(columns(vertices, "vx", "vy", "vz"), parts[name]["velocity"])
            for field in ["id", "density", "pressure"] if name == "water" else []:
                assert_array_equal(vertices[field], parts[name][field])
            assert name == "water" or (mesh.regular_faces == parts[name].regular_faces).all()
        area = sum(part.area for name, part in parts.items() if name not in ["water", "ground"])
        everything = pyvista.read(pour / f"obj/frame_{number:05}.obj")
        assert everything.area - parts["ground"].area == pytest.approx(area, rel=1e-4)


@pytest.mark.parametrize("name", ["pour", "awkward"])
def test_the_validators_find_nothing(name, request):
    folder = request.getfixturevalue(name)
    said = subprocess.check_output(["node", HERE / "validate_gltf.mjs", folder / "gltf/scene.gltf"])
    report = json.loads(said)
    assert report["issues"]["numErrors"] == report["issues"]["numWarnings"] == 0, report["issues"]["messages"]
    assert report["info"]["animationCount"] == 1 and report["info"]["hasMorphTargets"]

    registry = UsdValidation.ValidationRegistry()
    names = [data.name for data in registry.GetAllValidatorMetadata()]
    # This one needs the definitions of shaders, which usd-core leaves out.
    validators = registry.GetOrLoadValidatorsByName([name for name in names if "ShaderSdr" not in name])
    faults = UsdValidation.ValidationContext(validators).Validate(
        Usd.Stage.Open(str(folder / "usd/scene.usda"))
    )
    assert validators and [fault.GetMessage() for fault in faults] == []


def in_blender(folder, *names):
    script = ["--python-exit-code", "1", "-P", HERE / "in_blender.py", "--", folder, *names]
    # Blender finds its Python by the path, and must not find this one.
    subprocess.run(["blender", "-b", *script], check=True, env={"PATH": "/usr/bin:/bin"})
    return json.loads((folder / "blender.json").read_text())


def test_blender_plays_the_bake(pour, frames):
    found = in_blender(pour, "cube", "pouch")
    for frame, (_, parts) in zip(found["frames"], frames, strict=True):
        for name in ["cube", "pouch"]:
            assert_allclose(frame[name], [bounds(z_up(parts[name].points))], atol=1e-5)
    assert_allclose(found["water"], bounds(z_up(frames[18][1]["surface"].points)), atol=1e-5)


def test_names_stay_text(awkward):
    names = {
        "../../up",
        'C:\\a "b" <c> & @d@',
        "水箱",
        "con",
        "CON",
        "shot",
        "]]> } {",
        "1",
        "a/b",
        "a b",
        "dry",
    }
    stage = Usd.Stage.Open(str(awkward / "usd/scene.usda"))
    assert {prim.GetMetadata("displayName") for prim in stage.GetDefaultPrim().GetChildren()} == names | {
        None
    }
    sets = ElementTree.parse(awkward / "vtk/scene.pvd").iter("DataSet")
    assert {data.get("name").split(".", 1)[1] for data in sets} == names
    assert next(csv.reader((awkward / "probes.csv").open())) == ["time", "'=1+1", 'a,"b"']


def test_z_up_turns_everything(awkward):
    turned = bake("awkward.toml", "turned", "--up", "z")
    stages = [Usd.Stage.Open(str(folder / "usd/scene.usda")) for folder in [awkward, turned]]
    assert [UsdGeom.GetStageUpAxis(stage) for stage in stages] == ["Y", "Z"]
    upright, lying = (pyvista.read(folder / "obj/frame_00012.obj").points for folder in [awkward, turned])
    assert_array_equal(lying, z_up(upright))
    parts = [data.get("file") for data in ElementTree.parse(awkward / "vtk/scene.pvd").iter("DataSet")]
    last = dict(zip(parts[-13:], list(series(awkward, range(13)))[-1][1].values()))
    for file, upright in last.items():
        if upright.n_points == 0:
            assert "dry" in file
            continue
        part = pyvista.read(turned / "vtk" / file)
        assert_array_equal(part.points, z_up(upright.points))
        assert_array_equal(part["velocity"], z_up(upright["velocity"]))
        vertices = PlyData.read(turned / "ply" / file.replace(".vtp", ".ply"))["vertex"]
        assert_array_equal(columns(vertices, "x", "y", "z"), part.points)
        assert_array_equal(columns(vertices, "vx", "vy", "vz"), part["velocity"])
        for stage, points in zip(stages, [upright.points, part.points]):
            assert_allclose(in_world(stage.GetPrimAtPath("/World/" + file[:-10]), 12), points, atol=1e-5)


def in_world(prim, time):
    if prim.IsA(UsdGeom.PointBased):
        return UsdGeom.PointBased(prim).GetPointsAttr().Get(time)
    shape = UsdGeom.Mesh(prim.GetChild("shape"))
    if prim.IsA(UsdGeom.PointInstancer):
        places = UsdGeom.PointInstancer(prim).ComputeInstanceTransformsAtTime(time, time)
    else:
        places = [shape.ComputeLocalToWorldTransform(time)]
    return [place.Transform(point) for place in places for point in shape.GetPointsAttr().Get()]


def test_a_torn_cloth_goes_on_in_blender(awkward):
    found = in_blender(awkward, "]]>")
    cloths = [pyvista.read(file) for file in sorted((awkward / "vtk").glob("cloth_*"))]
    assert cloths[-1].n_points > cloths[0].n_points
    for frame, cloth in zip(found["frames"], cloths, strict=True):
        assert_allclose(frame["]]>"], [bounds(z_up(cloth.points))], atol=1e-5)
