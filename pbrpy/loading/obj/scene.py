"""An OBJ file and its MTL files as a `Scene`."""

import re
from pathlib import Path

import numpy as np

from pbrpy._base.errors import prefixed
from pbrpy._base.files import as_text, read_within
from pbrpy.loading.obj import mtl
from pbrpy.loading.obj.materials import build
from pbrpy.meshes import obj
from pbrpy.meshes.files import MAX_FILE_BYTES
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.scenes.scene import Part, Scene


def libraries_in(text: str, path: Path, root: Path) -> list[Path]:
    """The MTL files that an OBJ file names. Spaces may separate names, or be part of one."""
    lines = (
        match[1].strip().replace("\\ ", " ")
        for match in re.finditer(r"mtllib[ \t](.+)", text)
        if not text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2].strip()
    )
    names = (x for line in lines for x in re.split(r'(?i)(?<=\.mtl)"?\s+', line))
    kept = (name for name in dict.fromkeys(names) if name and not name.startswith("#"))
    return list(dict.fromkeys(mtl.locate(name, path.parent, root) for name in kept))


def read_scene(path: Path, root: Path) -> tuple[Scene, tuple[str, ...]]:
    """The scene, with a part for each material, and what it leaves out."""
    with prefixed(path.name), np.errstate(all="ignore"):
        text = as_text(read_within(path, MAX_FILE_BYTES))
        meshes = [(name, Mesh(**arrays)) for name, arrays in obj.read_by_material(text)]
        libraries = libraries_in(text, path, root)
    unsupported = [f"{file.name}, which is missing" for file in libraries if not file.exists()]
    is_complete = not unsupported
    # The first definition of a name counts.
    listed = [x for file in libraries if file.exists() for x in mtl.read(file)]
    definitions = {definition.name: definition for definition in reversed(listed)}
    materials: dict[str, Model] = {}
    parts = []
    for name, mesh in meshes:
        definition = definitions.get(name) or definitions.get(name.partition(" #")[0].strip())
        if definition is None:
            material: Model = Material(0.8 if mesh.colors is None else 1.0, 0.0, 0.5)
            if is_complete and name not in ("", "(null)", "None"):
                unsupported.append(f"the material {name!r}, which no MTL file defines")
        else:
            if name not in materials:
                materials[name], _, lost = build(definition, root)
                unsupported += (f"{name}: {what}" for what in lost)
            material = materials[name]
        parts.append(Part(mesh, material, name=name))
    return Scene(parts), tuple(dict.fromkeys(unsupported))
