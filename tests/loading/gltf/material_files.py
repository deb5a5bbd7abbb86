"""Writes small glTF documents of materials."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

QUADRANTS = np.uint8([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [255, 255, 0, 64]]])
MAP = {"index": 0}


def encoded(pixels=QUADRANTS, format="png"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, lossless=True)
    return file.getvalue()


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def document(*materials, **members):
    return {
        "asset": {"version": "2.0"},
        "materials": list(materials),
        "textures": [{"source": 0}],
        "images": [{"uri": data_uri(encoded())}],
    } | members


def in_a_view(*materials, buffer=None, **members):
    """With the image four bytes into buffer 0, and that buffer's bytes."""
    data = b"skip" + encoded()
    return document(
        *materials,
        images=[{"bufferView": 0}],
        bufferViews=[{"buffer": 0, "byteOffset": 4, "byteLength": len(data) - 4}],
        buffers=[{"byteLength": len(data)} | (buffer or {})],
        **members,
    ), data


def glb(members, binary):
    text = json.dumps(members).encode()
    chunks = [
        (b"JSON", text + b" " * (-len(text) % 4)),
        (b"BIN\0", binary + bytes(-len(binary) % 4)),
    ]
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def extended(**extensions):
    return {"extensions": {f"KHR_materials_{name}": value for name, value in extensions.items()}}


def colored(reference=MAP, **members):
    return {"pbrMetallicRoughness": {"baseColorTexture": reference}} | members


FACTORS = {
    "ior": {"ior": 1.7},
    "emissive_strength": {"emissiveStrength": 8},
    "specular": {"specularFactor": 0.1, "specularColorFactor": [2, 1, 0.5]},
    "clearcoat": {"clearcoatFactor": 0.2, "clearcoatRoughnessFactor": 0.3},
    "sheen": {"sheenColorFactor": [0.1, 0.2, 0.3], "sheenRoughnessFactor": 0.4},
    "anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": -1.5},
    "iridescence": {
        "iridescenceFactor": 0.6,
        "iridescenceIor": 1.8,
        "iridescenceThicknessMinimum": 700,
        "iridescenceThicknessMaximum": 300,
    },
    "transmission": {"transmissionFactor": 0.7},
    "dispersion": {"dispersion": 0.36},
    "diffuse_transmission": {
        "diffuseTransmissionFactor": 0.35,
        "diffuseTransmissionColorFactor": [1, 0.9, 0.8],
    },
    "volume": {"thicknessFactor": 3, "attenuationColor": [1, 0.5, 0], "attenuationDistance": 4},
}
TEXTURES = {
    "specular": "specular specularColor",
    "clearcoat": "clearcoat clearcoatRoughness clearcoatNormal",
    "sheen": "sheenColor sheenRoughness",
    "anisotropy": "anisotropy",
    "iridescence": "iridescence iridescenceThickness",
    "transmission": "transmission",
    "diffuse_transmission": "diffuseTransmission diffuseTransmissionColor",
    "volume": "thickness",
}


def everything():
    extensions = {
        name: factors | {f"{slot}Texture": dict(MAP) for slot in TEXTURES.get(name, "").split()}
        for name, factors in FACTORS.items()
    }
    transform = {"offset": [0, 1], "rotation": 1.5, "scale": [2, 3], "texCoord": 1}
    return extended(**extensions) | {
        "name": "everything",
        "alphaMode": "MASK",
        "alphaCutoff": 0.4,
        "doubleSided": True,
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.9, 0.8, 0.7, 0.6],
            "baseColorTexture": MAP | {"extensions": {"KHR_texture_transform": transform}},
            "metallicFactor": 0.15,
            "roughnessFactor": 0.25,
            "metallicRoughnessTexture": dict(MAP),
        },
        "normalTexture": MAP | {"scale": 0.5},
        "occlusionTexture": MAP | {"strength": 0.75},
        "emissiveFactor": [1, 0, 0.5],
        "emissiveTexture": dict(MAP),
    }
