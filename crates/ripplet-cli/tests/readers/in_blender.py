"""blender -b -P in_blender.py -- BAKE NAME...

Plays a bake's glTF, and writes the bounds of what shows under those names to blender.json. If the bake has
water, it also renders one frame with that to blender.png.
"""

import json
import sys
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

SHOWN = 18
bake, *names = sys.argv[sys.argv.index("--") + 1 :]
bake = Path(bake)
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 24
bpy.ops.import_scene.gltf(filepath=str(bake / "gltf/scene.gltf"), import_shading="SMOOTH")


def corners(thing):
    thing = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = numpy.array([thing.matrix_world @ vertex.co for vertex in thing.data.vertices])
    return points.min(0).tolist() + points.max(0).tolist()


frames = []
for frame in range(int(max(action.frame_range[1] for action in bpy.data.actions) + 0.5) + 1):
    scene.frame_set(frame)
    shown = [thing for thing in scene.objects if thing.scale.x > 0]
    frames.append(
        {name: [corners(thing) for thing in shown if thing.name.startswith(name)] for name in names}
    )

if not (bake / f"ply/surface_water_{SHOWN:05}.ply").exists():
    (bake / "blender.json").write_text(json.dumps({"frames": frames}))
    sys.exit()

scene.frame_set(SHOWN)
before = set(scene.objects)
bpy.ops.wm.obj_import(filepath=str(bake / f"obj/frame_{SHOWN:05}.obj"))
for thing in set(scene.objects) - before:
    thing.hide_render = not thing.name.startswith("surface_water")
bpy.context.view_layer.update()
water = corners(scene.objects["surface_water"])
(bake / "blender.json").write_text(json.dumps({"frames": frames, "water": water}))

bpy.ops.object.light_add(type="SUN", rotation=(0.5, 0.4, 0))
bpy.context.object.data.energy = 4
eye = Vector((0.5, -1.0, 1.0))
bpy.ops.object.camera_add(
    location=eye, rotation=(Vector((0.15, 0, 0.2)) - eye).to_track_quat("-Z", "Y").to_euler()
)
scene.camera = bpy.context.object
scene.world = bpy.data.worlds.new("sky")
scene.world.color = (0.3, 0.3, 0.3)
scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising = 16, False
scene.render.resolution_x, scene.render.resolution_y = 800, 500
scene.render.filepath = str(bake / "blender.png")
bpy.ops.render.render(write_still=True)
