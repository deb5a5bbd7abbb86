"""Scenes from files."""

import warnings
from pathlib import Path

from pbrpy._base.files import PathLike
from pbrpy._base.paths import confine, real
from pbrpy.scenes.scene import Scene

GLTF = ".gltf", ".glb"
USD = ".usd", ".usda", ".usdc", ".usdz"

_MOST_LISTED = 30


def load_scene(
    path: PathLike,
    *,
    scene: int | str | None = None,
    variant: int | str | None = None,
    root: PathLike | None = None,
) -> Scene:
    """The meshes, materials, lights and cameras of a glTF, USD or OBJ file.

    scene: the index or name of one of a glTF file's scenes, instead of its default one.
    variant: the index or name of a glTF file's material variant, or the name of a USD variant.
    root: the folder that the files it refers to must be in; by default the file's own.

    Whatever cannot be shown gives a warning, unless the file requires it: that is a ValueError.
    An illegal value in a material, a light or a camera is replaced, with a warning too.
    """
    if root is not None:
        confine(Path(path), Path(root))
    read, unsupported = _read(Path(path), scene, variant, None if root is None else Path(root))
    if unsupported:
        more = f"; and {len(unsupported) - _MOST_LISTED:,} more" * (len(unsupported) > _MOST_LISTED)
        listed = "; ".join(unsupported[:_MOST_LISTED])
        warnings.warn(f"{path} is loaded without: {listed}{more}", stacklevel=2)
    return read


def _read(
    path: Path, scene: object, variant: object, root: Path | None
) -> tuple[Scene, tuple[str, ...]]:
    suffix = path.suffix.lower()
    if suffix not in (*USD, ".obj"):
        from pbrpy.loading import gltf

        return gltf.read_scene(path, scene, variant, root)
    if scene is not None or (variant is not None and suffix == ".obj"):
        raise ValueError(f"{path.name} has no {'variant' if scene is None else 'scene'}s to choose")
    path.stat()
    path = real(path.parent) / path.name
    root = real(root or path.parent)
    if suffix == ".obj":
        from pbrpy.loading import obj

        return obj.read_scene(path, root)
    from pbrpy.loading import usd

    if not isinstance(variant, str | None):
        raise TypeError(f"variant must be a name for a USD file, not {variant!r}")
    return usd.read_scene(path, root, variant)
