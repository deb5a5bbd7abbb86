"""Write a picture of each material and scene in some files and folders.

It reads texture sets, zips, glTF, USD, OBJ, MaterialX and tables.
A second run redoes only what has changed.
The exit status is 1 if an item failed, and 2 if the run could not start or go on.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pbrpy
from pbrpy._base.extras import require
from pbrpy.backends import BACKENDS
from pbrpy.batch import GLTF_SUBJECTS, SUFFIXES
from pbrpy.cli.report import report
from pbrpy.images import TONEMAPS
from pbrpy.rendering.options import QUALITIES
from pbrpy.rendering.shapes import SHAPES

_PASSED_ON = (
    *("size", "shape", "environment", "tonemap", "exposure", "background", "shadow", "format"),
    *("contact_sheet", "gallery", "overwrite", "root", "backend", "device", "jobs", "progress"),
    *("normal_convention", "gltf", "azimuth", "elevation", "own_camera", "quality", "denoise"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: pbrpy preview library/ -o previews/ --size 256 --gallery"
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument(
        "--root", metavar="DIR", help="the folder that references must stay in (default: PATH)"
    )

    parser.add_argument(
        "--normal-convention", choices=("auto", "gl", "dx"), help="where a map's name does not say"
    )

    add = parser.add_argument_group("the files").add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add("--format", choices=SUFFIXES, help="(default: png)")
    add("--contact-sheet", action="store_true", help="also write sheets of 100 pictures each")
    add("--gallery", action="store_true", help="also write a searchable page, index.html")
    add("--overwrite", action="store_true", help="replace files that pbrpy did not write")

    add = parser.add_argument_group("the pictures").add_argument
    add("--quality", choices=QUALITIES, help="(default: auto, which is final where that shows)")
    add("--denoise", action=argparse.BooleanOptionalAction, help="(default: with pbrpy[denoise])")
    add("--size", type=_size, metavar="N|WxH", help="in pixels (default: 512)")
    add("--shape", metavar="NAME|FILE", help=f"{', '.join(SHAPES)}, shader_ball or a mesh file")
    add("--gltf", choices=GLTF_SUBJECTS, help="what to draw of glTF, USD and OBJ (default: scene)")
    add("--environment", metavar="NAME|FILE", help="studio, relief, outdoor, white or a panorama")
    add("--environment-rotation", type=float, metavar="DEGREES", help="anticlockwise from above")
    add("--azimuth", type=float, metavar="DEGREES", help="the view's angle from +Z toward +X")
    add("--elevation", type=float, metavar="DEGREES", help="the view's angle above the horizon")
    add("--own-camera", action=argparse.BooleanOptionalAction, help="use a scene's (the default)")
    add("--tonemap", choices=[name for name in TONEMAPS if name], help="(default: neutral)")
    add("--exposure", type=float, metavar="STOPS", help="(default: 0, or lower for a lamp)")
    add("--background", metavar="COLOR", help="'#22252b', environment or transparent (default)")
    add("--shadow", action="store_true", help="a soft shadow on the ground")

    add = parser.add_argument_group("the work").add_argument
    add("--backend", choices=BACKENDS, help="(default: auto)")
    add("--device", type=_device, help="render with GL on this device: its number or name")
    add("-j", "--jobs", type=int, metavar="N", help="items at once (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster; needs pbrpy[dask]")
    add("--progress", action=argparse.BooleanOptionalAction, help="(default: on a terminal)")


def run(arguments: argparse.Namespace) -> int:
    start = time.perf_counter()
    given = vars(arguments)
    options: dict[str, Any] = {name: given[name] for name in _PASSED_ON if given[name] is not None}
    if arguments.environment_rotation is not None:
        options["environment"] = pbrpy.Environment(
            arguments.environment or "studio", rotation=arguments.environment_rotation
        )
    try:
        with ExitStack() as stack:
            if arguments.scheduler:
                options["executor"] = stack.enter_context(_cluster(arguments.scheduler))
            result = pbrpy.preview_many(arguments.paths, arguments.output, **options)
    except (BrokenExecutor, ModuleNotFoundError) as error:
        raise ValueError(error) from None
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        raise

    report("Previews", f"{result} ({time.perf_counter() - start:.1f} s)")
    report("Manifest", result.manifest)
    if sheets := result.contact_sheets:
        report("Contact sheet", f"{sheets[0]}{f' to {sheets[-1].name}' if sheets[1:] else ''}")
    if result.gallery:
        report("Gallery", result.gallery)
    return int(bool(result.failed))


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    with require("distributed", "dask").Client(address, set_as_default=False) as client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr)
        yield client.get_executor(pure=False)


def _size(text: str) -> int | tuple[int, int]:
    width, cross, height = text.lower().partition("x")
    try:
        return (int(width), int(height)) if cross else int(width)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 256 or 320x240") from None


def _device(text: str) -> int | str:
    return int(text) if text.isdecimal() else text
