"""`preview_many`."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Unpack

from pbrpy._base.arguments import flag, integer
from pbrpy._base.files import PathLike, as_path
from pbrpy._base.paths import real
from pbrpy.backends import Backend
from pbrpy.batch.items import Report
from pbrpy.gl import Device
from pbrpy.rendering.options import SceneOptions

MAX_JOBS = 1 << 16


def _locate(path: Path) -> Path:
    """A link to a file keeps its own name and folder, as it does for `load_materials`."""
    target = Path(os.path.realpath(path, strict=True))
    return target if target.is_dir() else real(path.parent) / path.name


def preview_many(
    paths: PathLike | Iterable[PathLike],
    output_dir: PathLike,
    *,
    format: str = "png",
    gltf: str = "scene",
    azimuth: float | None = None,
    elevation: float | None = None,
    own_camera: bool = True,
    contact_sheet: bool = False,
    gallery: bool = False,
    overwrite: bool = False,
    root: PathLike | None = None,
    normal_convention: str = "auto",
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    tonemap: str | None = "neutral",
    backend: Backend = "auto",
    device: int | str | Device | None = None,
    **scene: Unpack[SceneOptions],
) -> Report:
    """Write `<name>.png` for each material in some files and folders, and `manifest.json`.

    Only what is missing or out of date is rendered, and pictures that no longer apply are deleted.
    An item that fails is logged and listed in the report's `failed`, and the rest go on.
    It takes `preview`'s keywords, except `turntable`. Its `quality` is by default "auto".

    format: "png", "webp" or "jpg", whose background is by default dark grey.
    gltf: "scene" draws a glTF, USD or OBJ file with meshes as one picture, whatever the `shape`.
        "materials" draws each of its materials on the shape.
    azimuth, elevation: where to look from, in degrees: from +Z toward +X, and above the horizon.
    own_camera: False ignores a scene's own camera, as either angle does.
    contact_sheet: also write `contact-sheet-001.png` and so on, with 100 pictures each.
    gallery: also write `index.html`, a page that searches the pictures.
    overwrite: replace files that pbrpy did not write. An input is never replaced.
    root: the folder that references must stay in; by default each of `paths`, or a file's folder.
    normal_convention: "gl" or "dx", for normal maps whose names do not say.
    jobs: how many items to work on at once; by default one for each core.
    executor: runs the items in place of threads. Its workers must see the inputs at the same paths.
        It is kept up to three times `jobs` (by default 64) items ahead, and is left open.
    progress: whether to show a bar; by default, on a terminal.
    device: renders with GL after `set_device(device)`, in every process that does the work.
    """
    # `pbrpy preview --help` does not wait for the readers and the renderer.
    from pbrpy.batch.folder import open_folder
    from pbrpy.batch.run import run
    from pbrpy.batch.work import make_settings

    settings = make_settings(
        format,
        gltf,
        tonemap,
        backend,
        device,
        normal_convention,
        (azimuth, elevation),
        own_camera,
        dict(scene),
    )
    jobs = None if jobs is None else integer("jobs", jobs, 1, MAX_JOBS)
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    inputs = [_locate(as_path("each of paths", path)) for path in listed]
    if not inputs:
        raise ValueError("paths is empty: name at least one file or folder")
    with open_folder(real(output_dir), flag("overwrite", overwrite)) as folder:
        return run(
            inputs,
            None if root is None else Path(root),
            folder,
            settings,
            executor=executor,
            jobs=jobs,
            contact_sheet=flag("contact_sheet", contact_sheet),
            gallery=flag("gallery", gallery),
            progress=progress,
        )
