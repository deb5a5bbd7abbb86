"""A glTF material's reference to a texture: its image, sampler and transform."""

from typing import Any, NamedTuple

from pbrpy.loading.gltf.document import Document
from pbrpy.loading.gltf.values import Value
from pbrpy.textures.texture import MAX_OPTION

# 10496 and 33069 are OpenGL's other clamps, which glTF lacks and converters pass on.
_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror", 10496: "clamp", 33069: "clamp"}
_FILTERS = {9728: "nearest", 9729: "linear"}
IMAGE_EXTENSIONS = "EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu", "MSFT_texture_dds"
_RANGE = -MAX_OPTION, MAX_OPTION


class Map(NamedTuple):
    """A `Texture` whose image has not been opened."""

    reference: Value
    image: Value
    options: dict[str, Any]


def _sampler(document: Document, index: Value, notes: list[str]) -> Value:
    try:
        return (index and document.follow(index, "samplers")).lenient(notes)
    except ValueError:
        notes.append(f"{index.place} (there is no such sampler, so the default one is used)")
        return Value(None, index.file)


def read_map(
    document: Document, reference: Value, notes: list[str]
) -> tuple[Map | None, list[str]]:
    """The map, if there is an image that can be read, and what is unsupported about it."""
    if reference["index"].raw == -1:  # tinygltf's word for none
        return None, []
    texture = document.follow(reference["index"], "textures")
    # With a plain image beside the compressed formats, nothing is lost and no extra is needed.
    webp, avif, basis, dds = (texture.extension(name)["source"] for name in IMAGE_EXTENSIONS)
    source = webp or texture["source"] or avif or basis or dds
    if source.raw in (None, -1):
        return None, texture["extensions"].names() or [f"{texture.place}, which has no image"]
    image = document.follow(source, "images")
    sampler = _sampler(document, texture["sampler"], notes)
    transform = reference.extension("KHR_texture_transform")
    options = {
        "wrap": tuple(sampler[key].choice(_WRAPS, "repeat") for key in ("wrapS", "wrapT")),
        "filter": sampler["magFilter"].choice(_FILTERS, "linear"),
        "scale": transform["scale"].numbers(2, (1.0, 1.0), *_RANGE),
        "rotation": transform["rotation"].number(0.0, *_RANGE),
        "offset": transform["offset"].numbers(2, (0.0, 0.0), *_RANGE),
        "uv_set": (transform["texCoord"] or reference["texCoord"]).integer(0, 0, 255),
    }
    unsupported = [*sampler["extensions"].names(), *image["extensions"].names()]
    return Map(reference, image, options), unsupported
