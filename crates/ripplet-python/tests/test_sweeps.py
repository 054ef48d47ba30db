import json
import struct
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
import ripplet
from distributed import Client
from numpy.testing import assert_allclose

SCENE = """duration = 0.5
body.ramp = { motion = "fixed", shape.mesh = "meshes/ramp.gltf" }
body.ball = { shape.sphere = 0.1, position = [9, 0, 0] }
fluid.water = { spacing = 0.025, fill = [{ shape.box = [0.2, 0.2, 0.2], position = [0, 0.3, 0] }] }
probe.ball = { measure = "velocity", of = "ball" }
probe.water = { measure = "position", of = "water" }
"""


def write_ramp(height):
    Path("project/data").mkdir(parents=True, exist_ok=True)
    Path("project/data/a b.bin").write_bytes(struct.pack("<9f", -2, height, -2, -2, height, 2, 3, 0, 0))


@pytest.fixture
def scene():
    """Its mesh has a second file, in another folder."""
    write_ramp(0.2)
    Path("project/meshes").mkdir()
    gltf = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "../data/a%20b.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    Path("project/meshes/ramp.gltf").write_text(json.dumps(gltf))
    Path("project/scene.toml").write_text(SCENE)
    return "project/scene.toml"


def test_every_combination_is_a_plain_run(scene):
    table = ripplet.sweep(
        scene, {"gravity": [[0, -2, 0], [0, -8, 0]], "fluid.water.viscosity": np.array([0, 9])}
    )
    assert_allclose(table["ball.y"], [-1, -1, -4, -4], atol=1e-4)
    assert list(table["fluid.water.viscosity"]) == [0, 9, 0, 9] and table["gravity"][3] == [0, -8, 0]
    last = table.runs[-1]
    assert_allclose(last.probes["ball.y"], -8 * last.probes["time"], atol=1e-4)
    assert last.state_hash == ripplet.run(scene, set=last.values, preview=False)["state_hash"]
    assert len(str(table).splitlines()) == 5


def test_only_what_is_new_or_failed_or_changed_is_run_again(scene):
    def sweep(*viscosities):
        with pytest.warns(ripplet.SceneWarning, match="fluid.water.viscosity: -1 is below the limit of 0"):
            return ripplet.sweep(scene, {"fluid.water.viscosity": [-1, *viscosities]})

    first = sweep(0, 1)
    assert first["error"][0].startswith("fluid.water.viscosity") and np.isnan(first["ball.y"][0])
    assert list(first["error"][1:]) == [None, None]
    second = sweep(2, 1, 0)
    assert [run.was_cached for run in second.runs] == [False, False, True, True]
    assert list(second["water.y"][2:]) == list(first["water.y"][:0:-1])
    for damaged in Path("ripplet-out/scene-sweep").iterdir():
        damaged.write_text("{")
    assert sweep(0)["state_hash"][1] == first["state_hash"][1]
    write_ramp(0.1)
    assert sweep(0)["state_hash"][1] != first["state_hash"][1]
    with pytest.raises(ripplet.InputError, match="expected a list"):
        ripplet.sweep(scene, {"fluid.water.solver": "pbf"})


def test_a_process_that_is_killed_fails_its_own_run_alone():
    def kill_the_endless_one(done, _):
        while done == 1 and not psutil.Process().children():
            time.sleep(0.01)
        for child in psutil.Process().children() if done == 1 else []:
            child.kill()

    with pytest.warns(ripplet.SceneWarning, match="its process ended"):
        table = ripplet.sweep(
            "chain", {"duration": [0.1, 1e6, 0.2]}, processes=1, progress=kill_the_endless_one
        )
    assert [run.error is None for run in table.runs] == [True, False, True]


def test_ctrl_c_keeps_what_is_done_and_leaves_no_process(interrupted):
    said = interrupted("""
import psutil, ripplet
try:
    ripplet.sweep("chain", {"duration": [0.1, 1e6, 1e5, 1e4]}, progress=print)
except KeyboardInterrupt:
    print(psutil.Process().children())
""")
    assert said == "[]\n" and ripplet.sweep("chain", {"duration": [0.1]}).runs[0].was_cached


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers as programs of their own, in a folder that has no mesh."""
    (elsewhere := tmp_path / "cluster").mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    roles = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    with ExitStack() as stack:
        programs = []
        for role in roles:
            command = [sys.executable, "-m", "dask", *role, *local]
            programs.append(stack.enter_context(subprocess.Popen(command, cwd=elsewhere)))
            stack.callback(programs[-1].kill)
        client = stack.enter_context(Client(scheduler_file=elsewhere / "scheduler.json", timeout=120))
        client.wait_for_workers(2, timeout=120)
        sockets = [own for program in programs for own in psutil.Process(program.pid).net_connections()]
        assert {own.laddr.ip for own in sockets} == {"127.0.0.1"}
        yield client, programs[1:]


def test_a_cluster_that_loses_a_worker_gives_the_hashes_of_a_local_run(scene, cluster):
    client, workers = cluster
    values = {"fluid.water.viscosity": [0, 0.5, 1, 2, 3, 4, 5, 6, 7, -1]}
    with pytest.warns(ripplet.SceneWarning, match="below the limit"):
        local = ripplet.sweep(scene, values, out="local")

    def stop_one(done, _):
        if done == 1:
            # The jobs have been sent, so whatever is done from here on has only what went with it.
            Path("project").rename("gone")
            assert all(client.processing().values()), "both are at work"
            workers[0].kill()

    with pytest.warns(ripplet.SceneWarning, match="below the limit"):
        remote = ripplet.sweep(scene, values, out="remote", client=client, progress=stop_one)
    assert len(client.nthreads()) == 1 and len(set(local["state_hash"])) == 10
    assert list(remote["state_hash"]) == list(local["state_hash"])
    assert list(remote["error"]) == list(local["error"])
