"""Runs in Blender's Python. Renders the scene in a folder once for each seed that it reads."""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

# Z is up, and the middle of a panorama is +X.
TO_BLENDER = np.array([(0, 0, -1), (-1, 0, 0), (0, 1, 0)], np.float32)

folder = Path(sys.argv[1])
given, arrays = json.loads((folder / "scene.json").read_text()), np.load(folder / "scene.npz")
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene


def add_object(data):
    made = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(made)
    return made


def material_of(values):
    color, roughness = (*np.broadcast_to(values["base_color"], 3), 1), values["roughness"]
    node_type, inputs, settings = {
        "diffuse": ("Diffuse", {"Color": color}, {}),
        "metal": (
            "Metallic",
            {"Roughness": roughness, "IOR": given["eta"], "Extinction": given["k"]},
            {"distribution": "GGX", "fresnel_type": "PHYSICAL_CONDUCTOR"},
        ),
        "glass": ("Glass", {"Roughness": roughness, "IOR": 1.5}, {"distribution": "GGX"}),
        "principled": (
            "Principled",
            {"Base Color": color, "Metallic": values["metallic"], "Roughness": roughness},
            {},
        ),
    }[given["kind"]]
    material = bpy.data.materials.new("material")
    tree = material.node_tree
    node = tree.nodes.new(f"ShaderNodeBsdf{node_type}")
    for name, value in settings.items():
        setattr(node, name, value)
    for name, value in inputs.items():
        node.inputs[name].default_value = value
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


for index, values in enumerate(given["materials"]):
    positions, triangles, normals = (arrays[f"arr_{3 * index + k}"] for k in range(3))
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata((positions @ TO_BLENDER.T).tolist(), [], triangles.tolist(), shade_flat=False)
    mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", (normals @ TO_BLENDER.T).astype(np.float32).ravel()
    )
    mesh.materials.append(material_of(values))
    add_object(mesh)

sky = arrays["sky"][::-1]
image = bpy.data.images.new("sky", sky.shape[1], len(sky), float_buffer=True)
image.pixels.foreach_set(np.dstack([sky, np.ones_like(sky[..., 0])]).ravel())
scene.world = bpy.data.worlds.new("sky")
tree = scene.world.node_tree
panorama = tree.nodes.new("ShaderNodeTexEnvironment")
panorama.image = image
tree.links.new(panorama.outputs[0], tree.nodes["Background"].inputs["Color"])

position, target, fov = given["camera"]
scene.camera = add_object(bpy.data.cameras.new("camera"))
scene.camera.location = TO_BLENDER @ position
forward = Vector(TO_BLENDER @ np.subtract(target, position))
scene.camera.rotation_euler = forward.to_track_quat("-Z", "Y").to_euler()
scene.camera.data.angle, scene.camera.data.clip_start = math.radians(fov), forward.length / 100

scene.render.engine = "CYCLES"
scene.render.resolution_x = scene.render.resolution_y = given["size"]
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.image_settings.exr_codec = "NONE"
cycles = scene.cycles
cycles.samples, cycles.use_denoising, cycles.use_light_tree = given["samples"], False, False
cycles.pixel_filter_type, cycles.blur_glossy, cycles.sample_clamp_indirect = "BOX", 0, 0
for kind in ("max", "diffuse", "glossy", "transmission"):
    setattr(cycles, f"{kind}_bounces", given["bounces"])

for line in sys.stdin:
    cycles.seed = int(line)
    scene.render.filepath = str(folder / f"{cycles.seed}.exr")
    bpy.ops.render.render(write_still=True)
    print("\nrendered", flush=True)
