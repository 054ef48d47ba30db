import doctest
import gc
import inspect
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ripplet
from numpy.testing import assert_allclose


def one_of_each():
    scene = ripplet.Scene(gravity=[0, 0, 0], duration=0.5)
    row = {"count": [3, 1, 1], "step": [1, 0, 0]}
    scene.add("body", "balls", shape={"sphere": 0.1}, mass=2, grid=row, position=np.array([0.0, 0, 0]))
    scene.add("cloth", "rag", grid={"size": (0.2, 0.2), "cells": (2, 2)}, position=(0, 0, 5))
    scene.add("soft_body", "jelly", shape={"box": [0.2] * 3}, cell=0.1, grid=row, position=(0, 0, 10))
    for name, z in (("oil", 15), ("water", 20)):
        scene.add("fluid", name, spacing=0.05, fill=[{"shape": {"box": [0.2] * 3}, "position": [0, 0, z]}])
    scene.add("probe", "all", measure="momentum")
    return scene


def test_the_package_is_documented_and_its_example_runs():
    assert doctest.testmod(ripplet) == (0, 6)
    for name in ripplet.__all__:
        item = getattr(ripplet, name)
        members = [own for key, own in vars(item).items() if not key.startswith("_")]
        assert all(inspect.getdoc(own) for own in [item, *members]), name
    assert (
        "degrees" in ripplet.describe("rotation")
        and "kg/m³" in ripplet.describe("fluid")
        and "wave" in ripplet.built_in_scenes()
    )


def test_a_scene_with_every_kind_of_node_is_the_same_loaded_built_or_written(root, tmp_path):
    path = root / "crates/ripplet-scene/tests/format-1/scene.toml"
    values = pytest.importorskip("tomllib").loads(path.read_text())
    kinds = {line.partition(":")[0] for line in ripplet.describe().splitlines()} - {"scene"}
    values["shape"]["wedge"]["mesh"] = path.parent / values["shape"]["wedge"]["mesh"]
    built = ripplet.Scene(**{key: value for key, value in values.items() if key not in kinds})
    for kind in kinds:
        for name, keys in values[kind].items():
            built.add(kind, name, **keys)
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper/again.toml").write_text(built.to_toml("deeper"))
    worlds = [ripplet.World(scene) for scene in (path, built, "deeper/again.toml")]
    for world in worlds:
        world.step(10)
    assert len({world.state_hash for world in worlds}) == 1


def test_written_velocities_move_each_material_and_nothing_else():
    for get in (lambda w: w.body("balls"), lambda w: w.deformable("jelly"), lambda w: w.fluid("water")):
        world = ripplet.World(one_of_each())
        node, oil = get(world), world.fluid("oil").positions
        before = node.positions
        node.velocities = [0, 2, 0]
        world.step(30)
        assert_allclose(node.positions, before + [0, 1, 0], atol=2e-3)
        assert_allclose(world.fluid("oil").positions, oil, atol=2e-3)
        node.positions = before
        assert_allclose(node.positions, before, atol=1e-6)


def test_bodies_turn_and_take_forces_row_by_row():
    world = ripplet.World(one_of_each())
    balls = world.body("balls")
    balls.rotations = [0, 0, 1, 1]
    balls.apply_impulse([[2, 0, 0], [0, 4, 0], [0, 0, 0]])
    balls.apply_force([0, 0, 120])
    balls.apply_torque([0, 0, 60 * 0.4 * 2 * 0.1**2])
    assert_allclose(balls.rotations, [[0, 0, 0.5**0.5, 0.5**0.5]] * 3, atol=1e-6)
    probes = world.record(2)
    assert_allclose(balls.velocities, [[1, 0, 1], [0, 2, 1], [0, 0, 1]], atol=1e-5)
    assert_allclose(balls.angular_velocities, [[0, 0, 1]] * 3, atol=1e-4)
    assert_allclose([probes["time"], probes["all.z"]], [[0, 1 / 60, 2 / 60], [0, 6, 6]], atol=1e-3)
    jelly = world.deformable("jelly")
    assert jelly.triangles.max() == len(jelly.positions) - 1


def test_an_array_outlives_steps_and_its_world_and_cannot_be_changed_in_vain():
    scene = one_of_each()
    scene.add("emitter", "tap", fluid="water", disc=0.2, position=[0, 5, 20], speed=5)
    world = ripplet.World(scene)
    water = world.fluid("water")
    held, ids = water.positions, water.ids
    expected = held.copy()
    world.step(30)
    assert len(water.positions) > 10 * len(held) and (water.ids[: len(ids)] == ids).all()
    with pytest.raises(AttributeError):
        water.velocity = [0, 0, 0]
    del world, water
    gc.collect()
    assert (held == expected).all()
    with pytest.raises(ValueError, match="read-only"):
        held[0] = 0


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda w: w.body("ball"), "did you mean `balls`"),
        (
            lambda w: setattr(w.body("balls"), "velocities", np.ones((2, 3))),
            "must have 1 row or 3, but has 2",
        ),
        (lambda w: setattr(w.body("balls"), "positions", [[9, 9, 9], [8, 8, 8], [np.nan] * 3]), "`position`"),
        (lambda w: setattr(w.fluid("oil"), "velocities", [1e99, 0, 0]), "must be finite"),
        (lambda w: setattr(w.deformable("rag"), "positions", [1, 2]), r"the shape \(3,\) or \(n, 3\)"),
        (lambda w: w.body("balls").apply_force("up"), "must be an array of numbers"),
        (lambda w: w.cast_rays([0, 0, 0], [0, 0, 0]), "ray"),
        (lambda w: w.cast_rays(np.zeros((2, 3)), np.ones((3, 3))), "2 origins, but 3 directions"),
        (lambda w: w.step(-1), "`count` must be a whole number"),
        (lambda w: w.step(1 / 60), "`count` must be a whole number"),
        (lambda w: w.set("fluid.oyl.viscosity", 1), "did you mean `oil`"),
        (lambda w: w.set("fluid.oil.viscosity", -1), "below the limit of 0"),
        (lambda w: w.set("body.balls.shape.sphere", 0.2), "cannot change while it runs"),
        (lambda w: w.set("gravity", object()), "found object"),
        (lambda w: w.restore(ripplet.World("chain").save()), "of another scene"),
        (lambda w: ripplet.Snapshot.from_bytes(w.save().to_bytes()[:-1]), "cut short"),
    ],
)
def test_bad_values_are_named_and_change_nothing(misuse, words):
    world = ripplet.World(one_of_each())
    world.step()
    before = world.state_hash
    with pytest.raises(ripplet.InputError, match=words):
        misuse(world)
    assert (world.state_hash, world.steps_taken) == (before, 1)


def test_rays_meet_what_geometry_says():
    world = ripplet.World(one_of_each())
    centre = world.body("balls").positions[2]
    offsets = np.linspace(-0.2, 0.2, 70_001)
    hits = world.cast_rays(centre + np.outer(offsets, [0, 0, 1]) + [0, 3, 0], [0, -2, 0])
    inside, outside = abs(offsets) < 0.099, abs(offsets) > 0.101
    assert_allclose(hits.distances[inside], 3 - np.sqrt(0.1**2 - offsets[inside] ** 2), atol=1e-4)
    assert_allclose(hits.normals[inside], (hits.points[inside] - centre) / 0.1, atol=1e-3)
    assert set(zip(hits.nodes[inside], hits.copies[inside], strict=True)) == {("body.balls", 2)}
    assert np.isinf(hits.distances[outside]).all() and set(hits.nodes[outside]) == {""}
    others = world.cast_rays([[0.01, 3, 5.02], [0.01, 3, 20]], [0, -1, 0])
    assert list(others.nodes) == ["cloth.rag", "fluid.water"]
    assert np.isinf(world.cast_rays([0.01, 3, 5.02], [0, -1, 0], reach=2).distances).all()


def test_a_snapshot_goes_on_with_the_same_bits_in_another_world():
    first, second = ripplet.World("ragdoll", threads=1), ripplet.World("ragdoll", threads=2, simd="scalar")
    first.step(20)
    second.restore(pickle.loads(pickle.dumps(first.save())))
    for world in (first, second):
        world.step(20)
    assert (second.state_hash, second.time) == (first.state_hash, 40 * first.dt)


def test_a_restore_takes_back_keys_and_orders():
    world = ripplet.World("vehicle")
    world.step(5)
    saved = world.save()
    world.step(5)
    expected = world.state_hash
    world.set("gravity", [0, -1, 0])
    world.vehicle("car").drive(-1)
    world.restore(saved)
    world.step(5)
    assert world.state_hash == expected


def test_slips_do_not_pass_in_silence():
    scene = pickle.loads(pickle.dumps(one_of_each()))
    world = ripplet.World(scene)
    assert world.state_hash == ripplet.World(one_of_each()).state_hash
    for own in (scene, world):
        with pytest.raises(AttributeError):
            own.gravity = [0, 0, 0]
    world.body("balls").velocities = [5, 0, 0]
    with pytest.raises(ripplet.InputError, match="cannot change"):
        world.set("body.balls.shape.sphere", 0.2)
    with pytest.raises(ripplet.InputError, match="did you mean `water`"):
        ripplet.sweep(scene, {"fluid.watr.viscosity": [1, 2]})
    scene.add("fluid", "dry", spacing=0.05)
    with pytest.warns(ripplet.SceneWarning, match="no particles"):
        ripplet.World(scene)
    with pytest.warns(ripplet.SceneWarning, match="no particles"):
        ripplet.sweep(scene, {"duration": [0]})


def test_orders_and_live_keys_take_effect():
    scene = ripplet.Scene()
    scene.add("body", "ground", motion="fixed", shape={"plane": [0, 1, 0]})
    scene.add("body", "lamp", shape={"sphere": 0.1}, mass=3, position=[0, 3, -9])
    scene.add("joint", "hook", kind="ball", bodies=["ground", "lamp"], anchor=[0, 4, -9])
    scene.add("character", "hero", walk=[0, 0, 1])
    scene.add("vehicle", "car", position=[0, 0, 9])
    world = ripplet.World(scene)
    world.character("hero").walk([2, 0, 0])
    world.vehicle("car").drive(1)
    world.step(30)
    world.set("gravity", [0, -5, 0])
    world.step(30)
    assert_allclose(world.character("hero").position, [2, 0, 0], atol=0.05)
    assert_allclose(world.joint("hook").force, [0, 15, 0], atol=0.1)
    assert world.vehicle("car").speed > 1 and world.character("hero").is_on_ground
    world.character("hero").jump()
    world.step(5)
    assert not world.character("hero").is_on_ground and not world.joint("hook").is_broken


def test_python_runs_during_one_long_step():
    scene = ripplet.Scene.open("floating")
    scene.set("rate", 4)
    world, ticks = ripplet.World(scene, threads=1), 0
    stepping = threading.Thread(target=world.step)
    stepping.start()
    while stepping.is_alive():
        ticks += 1
        time.sleep(0.001)
    assert ticks > 20 and world.steps_taken == 1


def test_threads_may_share_a_world():
    world = ripplet.World(one_of_each())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (world.step(2), world.fluid("oil").positions), range(40)))
    assert world.steps_taken == 80


def test_ctrl_c_stops_a_long_call_and_the_world_goes_on(interrupted):
    said = interrupted("""
import threading, time, ripplet
world = ripplet.World("chain")
def announce():
    while world.steps_taken == 0:
        time.sleep(0.01)
    print("stepping")
threading.Thread(target=announce).start()
try:
    world.step(10**12)
except KeyboardInterrupt:
    before = world.steps_taken
    world.step()
    print(world.steps_taken - before)
""")
    assert said == "1\n"
