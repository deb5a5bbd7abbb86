"""USD stages and USDZ packages, as scenes and as materials. See docs/loading.md.

The USD library runs in another process, which sends back arrays, and each material as a MaterialX
document.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pbrpy._base import isolation
from pbrpy._base.errors import prefixed
from pbrpy.loading.found import Found
from pbrpy.loading.materialx import LOCK, Excerpts, definitions, describe, parse
from pbrpy.loading.usd.networks import Network
from pbrpy.loading.usd.packages import Packages
from pbrpy.loading.usd.stage import Contents, read_stage
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.scenes.scene import Part, Scene


def _contents(path: Path, root: Path, variant: str | None, *, geometry: bool) -> Contents:
    with prefixed(path.name):
        return isolation.call("USD", read_stage, path, root, variant, geometry)


def find(path: Path, root: Path, resolution: int | None, *, scenes: bool) -> Iterator[Found]:
    """One item for each material. With `scenes`, a stage that has surfaces is one item."""
    contents = _contents(path, root, None, geometry=False)
    if scenes and contents.has_surfaces:
        images = (file for network in contents.networks.values() for file in network.files)
        reader = partial(read_scene, path, root, None, resolution)
        yield Found.of_scene(path, [*contents.files, *images], reader)
        return
    with Packages(root) as store:
        for network in contents.networks.values():
            found = _describe(network, path, store, resolution)
            yield replace(found, files=(*dict.fromkeys([*contents.files, *network.files]),))


def _describe(network: Network, path: Path, store: Packages, resolution: int | None) -> Found:
    if not network.xml:
        return Found.failed(network.name, path, f"{path.name}, {network.name!r}: {network.error}")
    with LOCK:
        document, _ = parse(network.xml, path)
        document.setDataLibrary(definitions())
        node = document.getNode(network.node)
        found = describe(node, Excerpts(document), path, store, [], resolution)
    unsupported = *network.unsupported, *found.unsupported
    return replace(found, name=network.name, unsupported=unsupported)


def read_scene(
    path: Path, root: Path, variant: str | None, resolution: int | None = None
) -> tuple[Scene, tuple[str, ...]]:
    """The scene, and what it leaves out."""
    contents = _contents(path, root, variant, geometry=True)
    unsupported = list(contents.unsupported)
    materials: dict[str, Model] = {}
    built: dict[tuple[str, str], Model] = {}  # Copies of an asset have equal materials.
    with Packages(root) as store:
        for key, network in contents.networks.items():
            if network.leaves_root:
                raise ValueError(f"{path.name}, {network.name!r}: {network.error}")
            text = network.xml, network.node
            try:
                if text not in built:
                    built[text], _, lost = _describe(network, path, store, resolution).read()
                    unsupported += (f"{network.name}: {what}" for what in lost)
                materials[key] = built[text]
            except (ValueError, OSError) as error:
                unsupported.append(f"the material {network.name!r} ({error})")
    parts = []
    for piece in contents.pieces:
        with prefixed(f"{path.name}, {piece.name}"):
            mesh = Mesh(**piece.arrays)
            plain = Material(0.5 if mesh.colors is None else 1.0, 0.0, 0.5)
            material = materials.get(piece.material, plain)
            parts.append(Part(mesh, material, piece.transforms, name=piece.name))
    if not parts:
        without = f", without: {'; '.join(unsupported[:5])}" if unsupported else ""
        raise ValueError(f"{path.name} has no surfaces to draw{without}")
    with prefixed(path.name):
        return Scene(parts, cameras=contents.cameras), tuple(dict.fromkeys(unsupported))
