"""`shade` as exported code, whose lights and environment may be tensors too."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base import schema
from pbrpy._base.kernel import MODEL_NAMES, FlatScene, Rows, decode_named
from pbrpy._base.schema import MAX_INTENSITY, Field
from pbrpy.environments import Environment, prepared
from pbrpy.export import Struct, Term
from pbrpy.models.differentiable import describe
from pbrpy.models.model import Model
from pbrpy.scenes.lights import DirectionalLight, Light, SpotLight
from pbrpy.tensors.call import Call, check_tensor, linear
from pbrpy.tensors.holder import is_tensor
from pbrpy.tensors.library import Library, Shape, Tensor

_CALL = (
    "run_shade(o, settings, p, scene, lights, samples, panorama, samples, 0, settings.pairs, "
    "unit(n), unit(v), position, unit(tangent))"
)
_FIELDS = {
    **{name: Field(name, 3, -math.inf, math.inf) for name in ("toward", "position", "target")},
    **{name: Field(name, 3, high=MAX_INTENSITY) for name in ("color", "ambient")},
    "intensity": Field("intensity", high=MAX_INTENSITY),
    "rotation": Field("rotation", low=-1e6, high=1e6),
}


class Lighting(NamedTuple):
    """`scene` has stand-ins where the others have tensors."""

    scene: FlatScene
    lights: Sequence[Light]
    environment: Environment | None
    ambient: Any


def _single(xp: Library, name: str, value: object) -> Tensor:
    if not is_tensor(value):
        return xp.asarray(value)
    if leading := check_tensor(xp, _FIELDS[name], value):
        raise ValueError(f"{name} must be a single value, not a stack of shape {leading}")
    return linear(xp, _FIELDS[name], value)


def _record(name: str, rows: Rows, changes: Mapping[str, object]) -> list[object]:
    """Its rows as constants of the code, but for those in `changes`."""
    return [
        tuple(row[:3].tolist())
        if field.name not in changes
        else changes[field.name]
        if field.width == 3
        else (changes[field.name],)
        for field, row in zip(schema.RECORDS[name], rows, strict=False)
    ]


def _light(call: Call, light: Light, rows: Rows) -> list[object]:
    if light._tensors and all(call.xp.values_of(x) is not None for x in light._tensors.values()):
        light.detach()  # which checks them

    def value(name: str) -> Tensor:
        return _single(call.xp, name, getattr(light, name))

    changes: dict[str, object] = {"intensity": call.operand(value("color") * value("intensity"), 3)}
    if isinstance(light, DirectionalLight):
        changes["position"] = Term("unit", call.operand(value("toward"), 3))
    else:
        changes["position"] = call.operand(value("position"), 3)
    if isinstance(light, SpotLight):
        changes["axis"] = Term("unit", call.operand(value("target") - value("position"), 3))
    return _record("Light", rows, changes)


def _radiance(xp: Library, image: Tensor) -> Tensor:
    """As `Environment.pixels`."""
    image = image[..., None] if image.ndim == 2 else image
    if image.ndim != 3 or not 1 <= image.shape[2] <= 4 or not math.prod(image.shape):
        raise ValueError(f"an environment must have shape (H, W, 3), not {tuple(image.shape)}")
    if "float" not in xp.type_name(image) and xp.type_name(image) not in ("uint8", "uint16"):
        raise TypeError(f"an environment holds floats, uint8 or uint16, not {xp.type_name(image)}")
    image = linear(xp, _FIELDS["color"], image[..., : 3 if image.shape[2] >= 3 else 1])
    check_tensor(xp, Field("the environment", 3, -MAX_INTENSITY, MAX_INTENSITY), image)
    return xp.module.where(image < 0, 0, image)


def _environment_tables(xp: Library, image: Tensor, pairs: int) -> tuple[Tensor, Tensor, Tensor]:
    """Its panorama, its samples and their pdf's scale.

    The samples' places have no gradient, so that by a texel is its share of the light.
    """
    image, join = _radiance(xp, image), xp.module.concatenate
    texels = join([image, image[..., :1]], -1)  # Nothing reads a table's fourth column.
    header, places = prepared.panorama_places(*map(int, image.shape[:2]))
    panorama = join([xp.asarray(header), texels.reshape(-1, 4)[xp.indices(places)]])
    drawn = xp.through_numpy(prepared.sampled_texels, image, (pairs, 3, 4))
    row, column, weight, pdf_scale = (drawn[:, 1, k] for k in range(4))
    light = texels[xp.indices(row), xp.indices(column)] * weight[:, None]
    samples = xp.module.stack([drawn[:, 0], light, drawn[:, 2]], 1).reshape(-1, 4)
    return panorama, samples, pdf_scale[0]


def _scene(call: Call, lighting: Lighting, pairs: int) -> dict[str, object]:
    xp, (scene, lights, sky, ambient) = call.xp, lighting
    first = len(schema.RECORDS["Camera"])
    rows = scene.constants[first:]
    panorama, samples = scene.environment.panorama, scene.environment.samples
    changes: dict[str, object] = {}
    if is_tensor(ambient):
        changes["ambient"] = call.operand(_single(xp, "ambient", ambient), 3)
    if sky:
        names = [field.name for field in schema.RECORDS["Lighting"]]
        pdf_scale = np.array(rows[names.index("light_pdf_scale"), 0])
        if "source" in sky._tensors:
            panorama, samples, pdf_scale = _environment_tables(xp, sky._tensors["source"], pairs)
        angle = _single(xp, "rotation", sky.rotation) * (math.pi / 180)
        changes |= {
            "rotation": Term("cosine_and_sine", call.operand(angle, 1)),
            "intensity": call.operand(_single(xp, "intensity", sky.intensity), 1),
            "light_pdf_scale": call.operand(pdf_scale, 1, 0.0, math.inf),
        }
    ordered = sorted(lights, key=lambda light: not isinstance(light, DirectionalLight))
    packed = scene.constants[schema.SCENE_ROWS :].reshape(-1, len(schema.RECORDS["Light"]), 4)
    records = (_light(call, *pair) for pair in zip(ordered, packed, strict=True))
    return {
        "scene": (*[0.0] * first, *_record("Lighting", rows, changes)),
        "lights": tuple(row for record in records for row in record),
        "panorama": call.operand(panorama, 4),
        "samples": call.operand(samples, 4),
    }


def shade(
    call: Call,
    model: Model,
    lighting: Lighting,
    points: Mapping[Field, Any],
    shape: Shape,
    backend: str,
) -> Tensor:
    (binding,) = lighting.scene.bindings
    settings = decode_named(schema.SETTINGS, lighting.scene.settings)
    material = Struct((*decode_named(schema.MATERIAL_SETTINGS, binding.settings).items(),))
    names = describe(call, model, backend, binding.kernel.options)
    names["settings"] = Struct((*settings.items(), ("material", material)))
    names |= _scene(call, lighting, settings["pairs"])
    names |= {field.name: call.argument(value, 3) for field, value in points.items()}
    (radiance,) = call.run(MODEL_NAMES[binding.kernel.model], "radiance", _CALL, names, shape)
    return radiance
