"""Models whose every parameter matters, and seeded directions for them."""

import numpy as np

import pbrpy

COLOR = (0.7, 0.4, 0.2)
_LAYERS = {
    **{"base_color": COLOR, "metallic": 0.3, "roughness": 0.4, "specular": 0.8},
    **{"specular_color": (0.9, 0.6, 0.8), "clearcoat": 0.5, "clearcoat_roughness": 0.3},
    **{"sheen_color": (0.2, 0.3, 0.1), "sheen_roughness": 0.4, "anisotropy": 0.5},
    **{"anisotropy_rotation": 0.3, "iridescence": 0.5, "transmission": 0.4},
    **{"diffuse_transmission": 0.2, "diffuse_transmission_color": (0.5, 0.6, 0.7)},
}
_OPEN = {
    **{"base_weight": 0.9, "base_color": COLOR, "base_metalness": 0.3, "specular_weight": 0.8},
    **{"base_diffuse_roughness": 0.4, "specular_color": (0.9, 0.6, 0.8), "coat_weight": 0.5},
    **{"coat_color": (0.7, 0.8, 0.9), "coat_roughness": 0.25, "coat_darkening": 0.7},
    **{"fuzz_weight": 0.3, "fuzz_color": (0.2, 0.3, 0.1), "thin_film_weight": 0.5},
    **{"subsurface_weight": 0.3, "subsurface_color": (0.5, 0.6, 0.7)},
}
MODELS = {
    "lambert": pbrpy.Lambert(COLOR),
    "burley": pbrpy.Burley(COLOR),
    "oren_nayar": pbrpy.OrenNayar(COLOR),
    "phong": pbrpy.Phong(COLOR, normalized=True),
    "blinn_phong": pbrpy.BlinnPhong(COLOR),
    "cook_torrance": pbrpy.CookTorrance(COLOR, 0.3, 0.4, ior=1.6),
    "beckmann": pbrpy.CookTorrance(
        COLOR, 0.3, 0.4, distribution="beckmann", fresnel="exact", diffuse="eon", f0=0.1
    ),
    "conductor": pbrpy.CookTorrance(
        COLOR, 0.6, 0.4, masking="v_cavity", fresnel="exact", eta=COLOR, k=3.0, balance=0.5
    ),
    "dielectric": pbrpy.Dielectric(1.5, 0.4),
    "material": pbrpy.Material(**_LAYERS),
    "gltf": pbrpy.Material(**_LAYERS, layering="gltf"),
    "glass": pbrpy.Material(**_LAYERS, thickness=1.0, dispersion=2.0),
    "openpbr": pbrpy.OpenPBR(**_OPEN, specular_roughness_anisotropy=0.3),
    "openpbr_glass": pbrpy.OpenPBR(**_OPEN, transmission_weight=0.4, transmission_color=COLOR),
}


def ranges(model):
    """Of each number and colour that the model was given."""
    return {
        field.name: (field.low, field.high)
        for field in model._variable_fields()
        if isinstance(model.parameters.get(field.name), float | np.ndarray)
    }


def interior(model):
    """The parameters that can move both ways. The others keep their layers off."""
    values = {name: np.asarray(model.parameters[name]) for name in ranges(model)}
    return {
        name: values[name]
        for name, (low, high) in ranges(model).items()
        if low < values[name].min() and values[name].max() < high
    }


def arguments(rng, method, count=64):
    if method == "albedo":
        return {"n_dot_v": rng.uniform(0.1, 0.9, 1), "azimuth": rng.uniform(0, 6, 1)}
    n, v, l, tangent = rng.normal(size=(4, count, 3))
    last = {"u": rng.random((count, 3))} if method == "sample" else {"l": l + n}
    return {"n": n, "v": v + n, **last, "tangent": tangent}


def call(model, method, values):
    """`values` are arguments and parameters. The results come as a tuple."""
    parameters = {name: value for name, value in values.items() if name in model.parameters}
    others = {name: value for name, value in values.items() if name not in parameters}
    result = getattr(model.replace(**parameters), method)(**others)
    return result if isinstance(result, tuple) else (result,)


def _among(rng, count, *choices):
    stacked = np.stack(np.broadcast_arrays(*choices))
    return stacked[rng.integers(len(choices), size=count), np.arange(count)]


def extremes(rng, model, method, count):
    """float32 arguments and parameters, most of them at an end of their range or a singularity."""

    def direction():
        z = _among(rng, count, rng.uniform(-1, 1, count), 1, -1, 0, 1e-9, 1e-6, -1e-6, 1e-3)
        azimuth = _among(rng, count, rng.uniform(0, 7, count), 0, np.pi / 2)
        return pbrpy.directions.from_spherical(np.pi / 2, azimuth).round(9) * np.sqrt(
            1 - z[:, None] ** 2
        ) + z[:, None] * (0, 0, 1)

    v, up = direction(), np.tile([0, 0, 1], (count, 1))
    n = _among(rng, count, *[up] * 6, direction(), 0)
    values = {"n": n, "v": v, "tangent": _among(rng, count, direction(), n, 0)}
    if method == "sample":
        values["u"] = _among(rng, count, rng.random((count, 3)), rng.integers(0, 2, (count, 3)))
    else:
        values["l"] = _among(rng, count, direction(), v, -v, v * (-1, -1, 1), v * (1, 1, -1))
    if method == "albedo":
        values = {"n_dot_v": v[:, 2]}
    for name, (low, high) in ranges(model).items():
        shape = (count, *np.shape(model.parameters[name]))
        low, high = low + 1e-6 * abs(low) * (low != 1), min(high, 1e11)
        near = np.clip([low + 1e-30, low + 1e-6, 1], low, high)
        values[name] = _among(rng, count, rng.uniform(low, min(high, 3), shape), low, high, *near)
    return {name: value.astype(np.float32) for name, value in values.items()}
