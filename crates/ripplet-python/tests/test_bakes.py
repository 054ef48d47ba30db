import json
import os
from pathlib import Path

import numpy as np
import pytest
import ripplet

SMALL = {"fluid.water.spacing": 0.05}


def test_run_writes_what_the_program_writes(program):
    seen = []
    report = ripplet.run(
        "floating",
        out="ours",
        duration=0.2,
        set=SMALL,
        export=["vtk"],
        progress=lambda *own: seen.append(own),
    )
    flags = ["--duration", "0.2", "--set", "fluid.water.spacing=0.05", "--export", "vtk"]
    assert program("run", "floating", "--out", "theirs", *flags).returncode == 0
    ours, theirs = (
        {own.relative_to(top): own.read_bytes() for own in Path(top).rglob("*.*")}
        for top in ("ours", "theirs")
    )
    assert json.loads(theirs.pop(Path("report.json")))["state_hash"] == report["state_hash"]
    assert json.loads(ours.pop(Path("report.json"))) == report
    assert ours == theirs and len(ours) > 5
    assert (seen[0], seen[-1]) == ((0, 12), (12, 12))


@pytest.mark.parametrize(
    ("text", "flags", "arguments"),
    [
        ("[body.a]\nshape.sphere = 1\ndensty = 4", [], {}),
        ("[shape.a]\nmesh = 'nowhere.obj'", [], {}),
        ("rate = ", [], {}),
        ("rate = 1", ["--set", "rate=0"], {"set": {"rate": 0}}),
        ("rate = 1", ["--threads", "0"], {"threads": 0}),
    ],
)
def test_errors_have_the_words_of_the_program(program, text, flags, arguments):
    Path("bad.toml").write_text(text)
    with pytest.raises(ripplet.InputError) as caught:
        ripplet.run("bad.toml", **arguments)
    said = program("run", "bad.toml", *flags)
    assert (said.returncode, said.stderr) == (2, f"error: {caught.value}\n")
    assert os.listdir() == ["bad.toml"]


def test_a_built_scene_names_its_faults_and_warns():
    scene = ripplet.Scene(duration=0)
    scene.add("fluid", "dry")
    with pytest.warns(ripplet.SceneWarning, match="has no particles"):
        ripplet.run(scene, preview=False)
    with pytest.raises(ripplet.InputError, match="possible values: vtk"):
        ripplet.run(scene, export="fbx")
    scene.add("body", "a", shape={"sphere": 1}, densty=4)
    with pytest.raises(ripplet.InputError, match=r"(?s)Scene.add\('body', 'a'\).*did you mean `density`"):
        ripplet.World(scene)


def test_ctrl_c_leaves_a_bake_that_can_be_resumed(interrupted):
    said = interrupted("""
import time, ripplet
def progress(done, _):
    if done:
        print("baking")
        time.sleep(60)
try:
    ripplet.run("chain", "out", duration=60, preview=False, progress=progress)
except KeyboardInterrupt:
    print("stopped")
""")
    assert said == "stopped\n" and json.loads(Path("out/report.json").read_text())["interrupted"]
    world = ripplet.World("chain")
    world.step(round(60 / world.dt))
    assert (
        ripplet.run("chain", "out", duration=60, preview=False, resume=True)["state_hash"] == world.state_hash
    )


def test_a_red_ball_is_drawn_in_the_middle():
    from matplotlib.image import imread

    scene = ripplet.Scene(duration=0)
    scene.add("body", "ball", shape={"sphere": 1}, color="#ff0000")
    scene.add("camera", "main", target=[0, 0, 0], distance=12)
    world = ripplet.World(scene)
    picture = world.render((96, 54))
    red, green, _ = picture.astype(int).transpose(2, 0, 1)
    # Its radius is tan(asin(1/12)) / tan(13°) of half the height.
    assert (red > 2 * green).sum() == pytest.approx(np.pi * (27 * 0.0836 / 0.2309) ** 2, rel=0.12)
    ripplet.render(scene, "film", size=(96, 54), still=True)
    assert abs(imread("film/still.png")[..., :3] * 255 - picture).max() < 2
    with pytest.raises(ripplet.InputError, match="`samples` must be from 1 to 4"):
        world.render(samples=9)
