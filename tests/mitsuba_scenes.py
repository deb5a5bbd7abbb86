"""The same scenes for pbrpy and for Mitsuba 3, whose variant the caller has set."""

import mitsuba as mi
import numpy as np

import pbrpy
from pbrpy.meshes.mesh import as_mesh

ETA, K = (0.25, 0.5, 1.5), (3.5, 2.25, 1.75)
BALL_CAMERA = pbrpy.Camera((1.7, 1.2, 3.8), fov=32)


def rgb(color):
    return {"type": "rgb", "value": [float(x) for x in np.broadcast_to(color, 3)]}


def diffuse(color):
    bsdf = {"type": "diffuse", "reflectance": rgb(color)}
    return pbrpy.Lambert(color), {"bsdf": bsdf}


def metal(roughness):
    options = {"masking": "smith_separable", "fresnel": "exact", "eta": ETA, "k": K}
    bsdf = {"type": "roughconductor", "distribution": "ggx", "alpha": roughness**2}
    bsdf |= {"eta": rgb(ETA), "k": rgb(K)}
    return pbrpy.CookTorrance(1.0, 1.0, roughness, **options), {"bsdf": bsdf}


def glass(roughness):
    bsdf = {"type": "roughdielectric", "distribution": "ggx", "alpha": roughness**2}
    return pbrpy.Dielectric(1.5, roughness), {"bsdf": bsdf | {"int_ior": 1.5, "ext_ior": 1.0}}


def medium():
    """Behind a smooth surface. The specification takes the extinction from the colour."""
    depth, extinction, scattering = 0.5, np.array([1.0, 1.25, 2.0]), np.array([0.95, 0.8, 0.6])
    model = pbrpy.OpenPBR(
        specular_roughness=0.0,
        transmission_weight=1.0,
        transmission_depth=depth,
        transmission_color=np.exp(-extinction),
        transmission_scatter=scattering,
        transmission_scatter_anisotropy=0.4,
    )
    interior = {
        "type": "homogeneous",
        "sigma_t": rgb(extinction / extinction.max()),
        "scale": extinction.max() / depth,
        "albedo": rgb(scattering / extinction),
        "phase": {"type": "hg", "g": 0.4},
    }
    bsdf = {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}
    return model, {"bsdf": bsdf, "interior": interior}


def mesh_of(positions, triangles, normals=None, **children):
    properties = mi.Properties()
    for name, description in children.items():
        properties[name] = mi.load_dict(description)
    mesh = mi.Mesh(
        "mesh",
        len(positions),
        len(triangles),
        props=properties,
        has_vertex_normals=normals is not None,
    )
    arrays = mi.traverse(mesh)
    arrays["vertex_positions"] = np.asarray(positions, np.float32).ravel()
    arrays["faces"] = np.asarray(triangles, np.uint32).ravel()
    arrays.update()
    if normals is not None:
        # After the positions, whose update computes normals of its own.
        arrays["vertex_normals"] = np.asarray(normals, np.float32).ravel()
        arrays.update()
    return mesh


def scene_of(
    shapes, camera, size, bounces, environment=None, integrator="path", sampler="multijitter"
):
    place = mi.ScalarTransform4f()
    description = {
        "type": "scene",
        "integrator": {"type": integrator, "max_depth": bounces + 2},
        "sensor": {
            "type": "perspective",
            "fov": camera.fov,
            "near_clip": 1e-4,
            "to_world": place.look_at(list(camera.position), list(camera.target), list(camera.up)),
            "film": {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}},
            "sampler": {"type": sampler},
        },
        **{f"shape{index}": shape for index, shape in enumerate(shapes)},
    }
    if environment is not None:
        # Mitsuba has -Z at the image's edges.
        image, turned = mi.Bitmap(environment), place.rotate([0, 1, 0], 180)
        description["sky"] = {"type": "envmap", "bitmap": image, "to_world": turned}
    return mi.load_dict(description)


def ball_of(children):
    ball = as_mesh("shader_ball")
    return mesh_of(ball.positions, ball.triangles, ball.normals, **children)
