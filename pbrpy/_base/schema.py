"""The one declaration of every option, parameter and record that Python hands to the shaders.

declarations.py writes the C and the GLSL from it. The build imports both, so neither can import the
extensions.
"""

from typing import NamedTuple


class Field(NamedTuple):
    """A number (width 1) or a vector or colour (width 3), and the values that it may take.

    `variance` names the field that receives the slope variance of this one's normal map.
    """

    name: str
    width: int = 1
    low: float = 0.0
    high: float = 1.0
    is_direction: bool = False
    variance: str = ""


class Operation(NamedTuple):
    """A method of every model. `cost` is its work per element, in evaluations."""

    inputs: tuple[Field, ...]
    outputs: tuple[Field, ...]
    cost: int = 1


def vectors(*names: str) -> tuple[Field, ...]:
    return tuple(Field(name, 3) for name in names)


def directions(*names: str) -> tuple[Field, ...]:
    return tuple(Field(name, 3, is_direction=True) for name in names)


def normal_map(name: str) -> tuple[Field, Field]:
    return Field(name, 3, -1e6, 1e6, variance=f"{name}_variance"), Field(f"{name}_variance")


def _index(name: str) -> Field:
    return Field(name, low=0.01, high=100.0)


def numbers(*names: str) -> tuple[Field, ...]:
    return tuple(Field(name) for name in names)


# A choice's code is its position. An option with no choices is a flag.
OPTIONS: dict[str, tuple[str, ...]] = {
    "distribution": ("ggx", "beckmann", "blinn_phong", "none"),
    "masking": (
        "smith_correlated",
        "smith_separable",
        "schlick_direct",
        "schlick_ibl",
        "schlick_alpha",
        "v_cavity",
        "none",
    ),
    "fresnel": ("schlick", "exact", "spherical_gaussian", "none"),
    "conductor": ("fitted", "given"),
    "diffuse": ("lambert", "burley", "frostbite", "oren_nayar", "eon", "none"),
    "balance": ("gltf", "fresnel", "none", "fixed"),
    "highlight": ("phong", "blinn"),
    "normalized": (),
    "layering": ("balanced", "gltf"),
    "clearcoat": (),
    "sheen": (),
    "anisotropy": (),
    "iridescence": (),
    "transmission": (),
    "diffuse_transmission": (),
    "dispersion": (),
    "single_scattering": (),  # whether glass goes without its multiple scattering
    "thin_walled": (),
    "extreme_ior": (),  # whether a relative index may be below 1 or above 3.5
    "tilted": (),  # whether a constant normal tilts the base
    "uses_tangent": (),
    "long_fit": (),  # whether an anisotropic albedo takes the slower, closer fit
    "two_sided": (),  # whether the eye may be below the surface, which it never is in a render
    # The rest matter only to renders.
    "volume": (),
    "coat_normal": (),
}

# The integers that describe a render. Those with no choices are flags or counts.
SETTINGS: dict[str, tuple[str, ...]] = {
    "shape": ("sphere", "plane", "cube", "cylinder", "torus", "mesh"),
    "antialias": (),
    "pairs": (),  # of samples of the environment
    "suns": (),
    "lights": (),
    "directional_lights": (),
    "shadow": (),
    "background": ("none", "color", "panorama"),
    "aov": ("none", "diffuse", "specular", "normal", "d", "g", "f", "depth", "uv", "parameter"),
    "display": (),
    "tonemap": ("neutral", "aces", "agx", "reinhard", "none"),
}

# Those that differ among a render's materials. The shaders find them in `settings.material`.
MATERIAL_SETTINGS: dict[str, tuple[str, ...]] = {
    "environment": ("none", "prefiltered", "sampled"),
    "has_uvs": (),
    "has_second_uvs": (),
    "vertex_colors": ("none", "lit", "unlit"),
    "normal_mapped": (),
    "is_grooved": (),
    "is_scaled": (),
    "reads_opaque_pass": (),
    "aov_field": (),
    "channel": (),  # the one whose index bends light, which the shaders set themselves
}

_WRAPS = ("repeat", "clamp", "mirror")
TEXTURE_SETTINGS: dict[str, tuple[str, ...]] = {
    "field": (),
    "content": ("number", "color", "vector", "covariances"),
    "wrap_u": _WRAPS,
    "wrap_v": _WRAPS,
    "nearest": (),
    "second_uv": (),
}

# Products of a few such values stay finite in float32.
MAX_INTENSITY = 1e12

BASE_COLOR = Field("base_color", 3)
METALLIC = Field("metallic")
ROUGHNESS = Field("roughness")
EMISSIVE = Field("emissive", 3, high=MAX_INTENSITY)
# What shaders/models/fitted_sampler.h reads.
FITTED_SAMPLER = numbers(
    "roughness", "specular_share", "ior", "transmitted_roughness", "transmitted_share"
)

# The `Parameters` struct of each file in shaders/models/.
MODELS: dict[str, tuple[Field, ...]] = {
    "cook_torrance": (
        BASE_COLOR,
        METALLIC,
        ROUGHNESS,
        Field("balance"),
        Field("f0"),
        Field("ior", low=0.01, high=100.0),
        Field("eta", 3, low=0.001, high=100.0),
        Field("k", 3, high=100.0),
        EMISSIVE,
    ),
    "dielectric": (Field("ior", low=0.01, high=100.0), ROUGHNESS),
    "matte": (BASE_COLOR, ROUGHNESS, EMISSIVE),
    "phong": (BASE_COLOR, Field("specular_color", 3), Field("shininess", high=1e6), EMISSIVE),
    "material": (
        BASE_COLOR,
        METALLIC,
        ROUGHNESS,
        Field("ior", high=1e6),
        Field("specular"),
        Field("specular_color", 3, high=1e4),
        Field("clearcoat"),
        Field("clearcoat_roughness"),
        Field("sheen_color", 3),
        Field("sheen_roughness"),
        Field("anisotropy"),
        Field("anisotropy_rotation", low=-1e3, high=1e3),
        Field("iridescence"),
        Field("iridescence_ior", low=1.0, high=100.0),
        Field("iridescence_thickness", high=1e5),
        Field("transmission"),
        Field("dispersion", high=1e3),
        Field("diffuse_transmission"),
        Field("diffuse_transmission_color", 3),
        EMISSIVE,
        Field("emissive_strength", high=MAX_INTENSITY),
        # Only renders read a texture in the rest. Material finds them by this one's name.
        Field("occlusion"),
        Field("opacity"),
        Field("opacity_cutoff"),
        Field("thickness", high=1e9),
        Field("attenuation_color", 3),
        Field("attenuation_distance", low=1e-9, high=float("inf")),
        *normal_map("normal"),
        *normal_map("height"),
        *normal_map("clearcoat_normal"),
        *vectors("normal_covariances", "height_covariances"),
        Field("anisotropy_direction", 3),
    ),
    "openpbr": (
        *(Field("base_weight"), BASE_COLOR, *numbers("base_metalness", "base_diffuse_roughness")),
        *(Field("specular_weight", high=1e6), Field("specular_color", 3)),
        *(*numbers("specular_roughness", "specular_roughness_anisotropy"), _index("specular_ior")),
        *(Field("transmission_weight"), Field("transmission_color", 3)),
        *(Field("transmission_depth", high=1e9), Field("transmission_dispersion_scale")),
        Field("transmission_dispersion_abbe_number", low=1e-3, high=1e9),
        *(Field("subsurface_weight"), Field("subsurface_color", 3)),
        Field("subsurface_scatter_anisotropy", low=-1.0),
        *(Field("coat_weight"), Field("coat_color", 3), _index("coat_ior")),
        *numbers("coat_roughness", "coat_roughness_anisotropy", "coat_darkening"),
        *(Field("fuzz_weight"), Field("fuzz_color", 3), Field("fuzz_roughness")),
        *(Field("thin_film_weight"), Field("thin_film_thickness", high=100.0)),
        *(_index("thin_film_ior"), Field("geometry_thin_walled")),
        *(Field(f"geometry_{name}", 3, -1e6, 1e6) for name in ("tangent", "coat_tangent")),
        # Only renders read a texture in the rest. OpenPBR finds them by this one's name.
        *(Field("transmission_scatter", 3), Field("transmission_scatter_anisotropy", low=-1.0)),
        *(Field("subsurface_radius", high=1e9), Field("subsurface_radius_scale", 3)),
        Field("emission_luminance", high=MAX_INTENSITY),
        *(Field("emission_color", 3, high=MAX_INTENSITY), Field("geometry_opacity")),
        *(*normal_map("geometry_normal"), *normal_map("geometry_coat_normal")),
        *vectors("geometry_normal_covariances", "geometry_coat_normal_covariances"),
    ),
    "external": (Field("index"), *FITTED_SAMPLER, BASE_COLOR, EMISSIVE),
    "measured": (
        *(*FITTED_SAMPLER, BASE_COLOR, EMISSIVE),
        # The layout of the table, which shaders/models/measured.h explains.
        *vectors("values", "slices", "azimuths", "symmetry", "ndf", "sigma", "vndf"),
    ),
}

# The options that each model may set. To the CPU's compiler the others are a constant 0.
MODEL_OPTIONS: dict[str, tuple[str, ...]] = {
    "cook_torrance": ("distribution", "masking", "fresnel", "conductor", "diffuse", "balance"),
    "dielectric": (
        *("distribution", "masking", "fresnel", "single_scattering"),
        *("transmission", "two_sided", "volume"),
    ),
    "matte": ("diffuse",),
    "phong": ("highlight", "normalized"),
    "material": (
        *("layering", "clearcoat", "sheen", "anisotropy", "iridescence", "transmission"),
        *("diffuse_transmission", "dispersion", "single_scattering", "two_sided"),
        *("uses_tangent", "volume", "coat_normal"),
    ),
    "openpbr": (
        *("diffuse", "clearcoat", "sheen", "anisotropy", "iridescence", "transmission"),
        *("thin_walled", "tilted", "extreme_ior", "two_sided", "fresnel", "dispersion"),
        *("uses_tangent", "volume", "coat_normal"),
    ),
    "external": ("uses_tangent", "transmission", "two_sided"),
    "measured": ("uses_tangent", "anisotropy"),
}

# The CPU compiles loops for each of these sets, and one for all the rest. What a set leaves out has
# code 0. A loop branches on an option that is "any". That costs little, except that the compiler
# cannot overlap two layers' work across a branch, so `eval` has a loop for "each" value of a flag.
_EACH_LAYER = {"clearcoat": "each", "sheen": "each"}
_ANY_LAYER = dict.fromkeys(["clearcoat", "sheen", "transmission", "diffuse_transmission"], "any")
_ANISOTROPIC = {"anisotropy": "1", "uses_tangent": "1"}
_ANY_OPAQUE = dict.fromkeys(["clearcoat", "sheen", "diffuse"], "any")
_SOLID = dict.fromkeys(["transmission", "two_sided", "volume"], "1")
HOT_OPTIONS: dict[str, tuple[dict[str, str], ...]] = {
    "cook_torrance": ({}, dict.fromkeys(MODEL_OPTIONS["cook_torrance"], "any")),
    "dielectric": (dict.fromkeys(MODEL_OPTIONS["dielectric"], "any"),),
    "matte": ({"diffuse": "any"},),
    "phong": ({"highlight": "any", "normalized": "any"},),
    "material": (
        _EACH_LAYER,
        _EACH_LAYER | _ANISOTROPIC,
        _ANY_LAYER,
        _ANY_LAYER | _ANISOTROPIC,
        _ANY_LAYER | {"iridescence": "1"},
    ),
    "openpbr": (
        _EACH_LAYER,
        _ANY_OPAQUE,
        _ANY_OPAQUE | _ANISOTROPIC,
        _ANY_OPAQUE | {"iridescence": "1"},
        _SOLID | {"fresnel": "exact", "dispersion": "any"},
    ),
}

# The layout of glass's table, in rows. shaders/terms/glass_table.h explains it.
TABLES = {
    "GLASS_SIZE": 20,
    "GLASS_PLANE": 20 * 21,
    "GLASS_DENSER": 32,
    "GLASS_THINNER": 16,
    "EXCESS_SIZE": 13,
    "EXCESS_PLANE": 13 * 14,
    "EXCESS_DENSER": 12,
    "EXCESS_THINNER": 4,
    "EXCESS_ASPECTS": 8,
    "EXCESS_VIEWS": 11,
    "EXCESS_SPLIT": 4,
}
TABLES["EXCESS_TABLE"] = 49 * TABLES["GLASS_PLANE"]

# Each is `run_<name>` in shaders/entry/operations.h. Several outputs come back as a struct.
OPERATIONS: dict[str, Operation] = {
    "eval": Operation(directions("n", "v", "l", "tangent"), vectors("f")),
    "pdf": Operation(directions("n", "v", "l", "tangent"), numbers("pdf")),
    "sample": Operation(
        (*directions("n", "v"), Field("u", 3), *directions("tangent")),
        (Field("l", 3), Field("pdf"), Field("weight", 3)),
        cost=2,
    ),
    "albedo": Operation(numbers("n_dot_v", "azimuth"), vectors("albedo"), cost=6144),
    "fitted_albedo": Operation(numbers("n_dot_v", "azimuth"), vectors("albedo"), cost=2),
}

# `pbrpy.shade`, which also takes a scene. Its cost is without the lights.
SHADE = Operation(
    (*directions("n", "v"), Field("position", 3), *directions("tangent")), vectors("radiance"), 2
)

_MEDIUM = (*vectors("absorption", "scattering"), Field("anisotropy"))
_ANGLES = numbers("theta_h", "phi_h", "theta_d", "phi_d")

# Functions of arrays that need no model. Each is `convert_<name>` in C, and returns several outputs
# as the x, y, z and w of a struct.
CONVERSIONS: dict[str, Operation] = {
    "normalize": Operation(vectors("direction"), vectors("unit")),
    "reflect": Operation(vectors("v", "n"), vectors("reflected")),
    "half_vector": Operation(vectors("v", "l"), vectors("h")),
    "from_spherical": Operation(numbers("theta", "phi"), vectors("direction")),
    "to_spherical": Operation(vectors("direction"), numbers("theta", "phi")),
    "to_half_difference": Operation(vectors("v", "l"), _ANGLES),
    "from_half_difference": Operation(_ANGLES, vectors("v", "l")),
    "to_world": Operation(vectors("local", "n", "tangent"), vectors("direction")),
    "from_octahedral": Operation(numbers("x", "z"), vectors("direction")),
    "transmission_medium": Operation(
        (
            *vectors("transmission_color", "transmission_scatter"),
            *numbers(
                "transmission_depth", "transmission_scatter_anisotropy", "geometry_thin_walled"
            ),
        ),
        _MEDIUM,
    ),
    "subsurface_medium": Operation(
        (
            *vectors("subsurface_color", "subsurface_radius_scale"),
            *numbers("subsurface_radius", "subsurface_scatter_anisotropy", "geometry_thin_walled"),
        ),
        _MEDIUM,
    ),
    "copy": Operation(vectors("source"), vectors("copy")),
    "rgba": Operation((Field("color", 3), *numbers("alpha", "gain")), (Field("result", 4),)),
}

# What an image's channels are to csrc/cpu/mips.h. Normals and heights become six planes of moments.
TEXEL_KINDS = ("values", "sum", "normals", "heights")
# How an environment's image is made, as `Filtering` in csrc/cpu/kernel.h explains.
FILTERS = ("resample", "taps", "ggx", "cosine", "ring")

# A row of four floats per field. A scene's constants are one each of the first three, then lights.
RECORDS: dict[str, tuple[Field, ...]] = {
    "Camera": (
        *vectors("position", "direction", "direction_dx", "direction_dy"),
        *vectors("moment", "moment_dx", "moment_dy"),
        Field("pixel_radius"),
        Field("pixel_size", 3),  # at the camera, its growth with distance, and the world's scale
    ),
    "Lighting": (
        *vectors("ambient", "rotation", "object_rotation", "opaque_pass_scale"),
        *numbers("gain", "intensity", "light_pdf_scale", "min_alpha_scale"),
        Field("lamps", 3),  # their first row, their number of nodes, and `Lamps.harshness`
    ),
    # `ground` is its height, the shape's size, and the shadow's radius.
    "Backdrop": vectors("color", "rotation", "ground"),
    "Light": (
        *vectors("position", "intensity", "axis"),
        *numbers("falloff", "inverse_range2", "cone_scale", "cone_offset", "alpha"),
    ),
    # `size` is the texture's width, its height and its last level.
    "Sampler": vectors("to_u", "to_v", "size", "bias", "to_x", "to_y"),
}
SCENE_ROWS = sum(len(RECORDS[name]) for name in ("Camera", "Lighting", "Backdrop"))

# The rows of a mesh's vertex. A normal of 0 means flat shading, and a tangent ends with its sign.
VERTEX = ("position_u", "normal_v", "tangent", "color", "second_uv")
# The bits that tell a rasteriser how to draw a group of triangles.
GROUP_FLAGS = {"drawn": 1, "double_sided": 2, "blended": 4}
SAMPLES_ACROSS = 3  # in an antialiased pixel of a mesh
MAX_LAYERS = 1024  # of surfaces at one sample
TOO_MANY_LAYERS = f"more than {MAX_LAYERS} transparent or cut-out surfaces lie behind one another"
# Samples of one material are shaded together if their faces' normals are within 25 degrees.
SMOOTH_COSINE2 = 0.82
OUTLINE_SIDES = 16  # a power of two
ROUGHNESS_LEVELS = 16
LAMP_DEPTH, LAMP_ROWS = 7, 4  # of the tree of lamps, and of each of its nodes

# The path tracer's. shaders/integrators/path/state.h explains a path's rows and its flags.
PATH_ROWS = (
    *("origin", "direction", "throughput", "radiance", "counts"),
    *("shadow_direction", "shadow_light", "absorption", "scattering"),
)
PATH_FLAGS = ("is_primary", "is_from_ground", "is_walking", "is_inside", "seeks_emitter")
# Of a group of triangles. A shadow ray that meets one with `asks_material` may end well.
TRACED_FLAGS = ("double_sided", "transmits", "asks_material")
PATH_SETTINGS: dict[str, tuple[str, ...]] = {
    "has_environment": (),
    "environment_levels": (),  # of the grids from which lights are drawn; 0 if there is none
    "emitter_levels": (),
    "has_interiors": (),
    "has_ground": (),
    "shadows_ask_materials": (),
    "guide": ("none", "albedo", "normal"),
}
TRACING = (
    Field("seed", 3),  # its low and high 16 bits
    Field("shares", 3),  # of the lights' samples: the environment's, the emitters' and the lamps'
    *numbers("threshold", "pdf_scale"),  # turn the environment's brightness into its pdf
    *numbers("sky_irradiance", "irradiance"),  # on the ground: without lamps, and typically with
    Field("bounces"),
)
# Each model's file in shaders/models/interior/.
INTERIORS = dict.fromkeys(MODELS, "empty") | {"material": "material", "openpbr": "openpbr"}
# A tree's first levels follow the surface area heuristic, and then it is balanced.
BVH_STACK = {4: 80, 8: 128, 16: 208}  # by the number of children

_PAIR = "n_dot_v, n_dot_l"
_SMITH = {"correlated": "height-correlated", "separable": "separable"}
_SLOPES = {"ggx": "GGX", "beckmann": "Beckmann"}
_FORMS = {"g": "masking-shadowing term G", "v": "visibility term G / (4 n·l n·v)"}

# Each is `term_<name>` in shaders/entry/terms.h: its arguments and its description.
TERMS: dict[str, tuple[str, str]] = {
    **{
        f"d_{key}": ("n_dot_h, alpha", f"The {name} distribution of normals.")
        for key, name in {**_SLOPES, "blinn_phong": "Blinn-Phong"}.items()
    },
    **{f"lambda_{key}": ("cos, alpha", f"Smith's Λ for {name}.") for key, name in _SLOPES.items()},
    **{f"g1_{key}": ("cos, alpha", f"Smith's G1 for {name}.") for key, name in _SLOPES.items()},
    **{
        f"{letter}_smith_{pairing}_{key}": (f"{_PAIR}, alpha", f"The {kind} {form} for {name}.")
        for letter, form in _FORMS.items()
        for pairing, kind in _SMITH.items()
        for key, name in _SLOPES.items()
    },
    "g1_schlick": ("x, k", "Schlick's G1: x / (x (1 − k) + k)."),
    **{
        f"{letter}_schlick": (f"{_PAIR}, k", f"Schlick's {form}.")
        for letter, form in _FORMS.items()
    },
    **{
        f"{letter}_v_cavity": (f"{_PAIR}, n_dot_h, v_dot_h", f"The V-cavity {form}.")
        for letter, form in _FORMS.items()
    },
    "f_schlick": ("cos, f0, f90", "Schlick's Fresnel: f0 + (f90 − f0) (1 − cos)⁵."),
    "f_spherical_gaussian": ("cos, f0, f90", "Karis's fit to Schlick's Fresnel."),
    "f_dielectric": ("cos, ior", "The exact, unpolarised Fresnel reflectance of a dielectric."),
    "f_conductor": ("cos, eta, k", "The exact, unpolarised Fresnel reflectance of a conductor."),
    "f0_from_ior": ("ior", "A dielectric's reflectance at normal incidence."),
    "ior_from_f0": ("f0", "The index of refraction, at least 1, that has this reflectance."),
}
