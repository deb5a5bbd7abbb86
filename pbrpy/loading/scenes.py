"""Scenes from files."""

import warnings
from pathlib import Path

from pbrpy._base.files import PathLike
from pbrpy._base.paths import confine
from pbrpy.scenes.scene import Scene

_MOST_LISTED = 30


def load_scene(
    path: PathLike,
    *,
    scene: int | str | None = None,
    variant: int | str | None = None,
    root: PathLike | None = None,
) -> Scene:
    """The meshes, materials, lights and cameras of a .gltf or .glb file.

    scene: the index or name of one of the file's scenes, instead of its default one.
    variant: the index or name of one of its material variants.
    root: the folder that buffers and images must be in; by default the file's own.

    Whatever cannot be shown gives a warning, unless the file requires it: that is a ValueError.
    An illegal value in a material, a light or a camera is replaced, with a warning too.
    """
    from pbrpy.loading.gltf import read_scene

    if root is not None:
        confine(Path(path), Path(root))
    read, unsupported = read_scene(Path(path), scene, variant, None if root is None else Path(root))
    if unsupported:
        more = f"; and {len(unsupported) - _MOST_LISTED:,} more" * (len(unsupported) > _MOST_LISTED)
        listed = "; ".join(unsupported[:_MOST_LISTED])
        warnings.warn(f"{path} is loaded without: {listed}{more}", stacklevel=2)
    return read
