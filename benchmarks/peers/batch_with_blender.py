"""A library's final previews with Cycles: python <this file> LIBRARY OUTPUT SIZE PANORAMA.

It runs in a Python that has bpy. One scene serves every set, and only its images change. Like
pbrpy, it displaces a sphere whose edges are a few pixels long, samples adaptively and denoises.
"""

import math
import sys
from pathlib import Path

import bpy

ROLES = "Color", "Roughness", "Metalness", "NormalGL", "Displacement"
SAMPLES = 32


def studio(size: int, panorama: str) -> bpy.types.Scene:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.film_transparent = scene.render.use_persistent_data = True
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    scene.cycles.samples, scene.cycles.adaptive_threshold = SAMPLES, 0.05
    scene.cycles.use_denoising, scene.cycles.denoising_prefilter = True, "FAST"
    scene.world = bpy.data.worlds.new("studio")
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(panorama)
    sky.texture_mapping.rotation[2] = -math.pi / 2  # The panorama's middle goes behind the sphere.
    tree.links.new(sky.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    bpy.ops.object.camera_add(location=(0, -4, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.angle = math.radians(35)
    return scene


def textured_sphere(size: int) -> dict[str, bpy.types.Node]:
    """Gives the node that reads each map."""
    bpy.ops.mesh.primitive_uv_sphere_add(segments=size, ring_count=size // 2)
    bpy.ops.object.shade_smooth()
    material = bpy.data.materials.new("set")
    material.displacement_method = "DISPLACEMENT"
    bpy.context.object.data.materials.append(material)
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    maps = {role: nodes.new("ShaderNodeTexImage") for role in ROLES}
    for node in maps.values():
        node.texture_mapping.scale[0] = 2
    surface = nodes["Principled BSDF"].inputs
    normal, moved = nodes.new("ShaderNodeNormalMap"), nodes.new("ShaderNodeDisplacement")
    moved.inputs["Scale"].default_value = 0.02 * math.pi
    targets = surface["Base Color"], surface["Roughness"], surface["Metallic"]
    for role, target in zip(
        ROLES, (*targets, normal.inputs["Color"], moved.inputs["Height"]), strict=True
    ):
        link(maps[role].outputs["Color"], target)
    link(normal.outputs["Normal"], surface["Normal"])
    link(moved.outputs["Displacement"], nodes["Material Output"].inputs["Displacement"])
    return maps


def main(library: Path, output: Path, size: int, panorama: str) -> None:
    scene, maps = studio(size, panorama), textured_sphere(size)
    for folder in sorted(library.iterdir()):
        for role, node in maps.items():
            if node.image:
                bpy.data.images.remove(node.image)
            node.image = bpy.data.images.load(str(folder / f"{folder.name}_{role}.jpg"))
            node.image.colorspace_settings.name = "sRGB" if role == "Color" else "Non-Color"
        scene.render.filepath = str(output / f"{folder.name}.png")
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
