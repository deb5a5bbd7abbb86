"""`pbrpy preview` of a library, as a whole process, beside a script for pyrender or Blender.

PBRPY_BENCH_SCALE multiplies the numbers of items: 0.1 gives a quick run. Final pictures are timed
only if PBRPY_BLENDER_PYTHON names a Python that has bpy.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import pbrpy
from examples import surfaces

from ..report import Row, size_row, speed_row

_SCALE = float(os.environ.get("PBRPY_BENCH_SCALE", 1))
# A round takes up to a minute.
_MAX_ROUNDS = 2
_PEER = "benchmarks.peers.batch_with_pyrender"


def write_table(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    rows = (
        f"m{i:05},#{rng.integers(2**24):06x},{i % 2},{rng.uniform(0.1, 1):.3f}\n"
        for i in range(count)
    )
    (folder / "materials.csv").write_text("name,base_color,metallic,roughness\n" + "".join(rows))


def write_sets(folder: Path, count: int, *, heights: bool = False) -> None:
    """1K sets of four or five JPEG maps, named as ambientCG does. Four surfaces are repeated."""
    rng = np.random.default_rng(0)
    makers = surfaces.bricks, surfaces.planks, surfaces.tiles, surfaces.rusty_steel
    for first, make in enumerate(makers):
        surface = make(rng, 1024)
        maps = {
            "Color": surface.color,
            "Roughness": surface.roughness,
            "Metalness": surface.metallic,
        }
        maps |= {"NormalGL": surface.normal()} | (
            {"Displacement": surface.height} if heights else {}
        )
        for role, values in maps.items():
            image = Image.fromarray(surfaces.to_bytes(values))
            for index in range(first, count, len(makers)):
                name = f"Surface{index:03}_1K-JPG"
                (folder / name).mkdir(exist_ok=True)
                image.save(folder / name / f"{name}_{role}.jpg", quality=92)


def _seconds(*arguments: object, python: Sequence[str] = (sys.executable, "-m")) -> float:
    # An editable install would otherwise be compiled in every run, and the peer's packages not.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [*python, *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start


def _size_by_pillow(path: Path) -> int:
    buffer = io.BytesIO()
    with Image.open(path) as image:
        image.save(buffer, "PNG")
    return buffer.tell()


@dataclass(frozen=True)
class BatchCase:
    kind: str
    write: Callable[[Path, int], None]
    full_count: int
    size: int

    @property
    def count(self) -> int:
        return max(round(self.full_count * _SCALE), 1)

    @property
    def name(self) -> str:
        return f"batch {self.count} {self.kind}"

    @property
    def peer_names(self) -> list[str]:
        return ["pyrender"]

    def run(self, peer_names: Sequence[str], rounds: int) -> Iterator[Row]:
        with tempfile.TemporaryDirectory() as scratch:
            library, ours, theirs = (Path(scratch, name) for name in ("library", "ours", "theirs"))
            library.mkdir()
            self.write(library, self.count)
            command = "pbrpy", "preview", library, "-o", ours, "--size", self.size, "--no-progress"
            command += "--quality", "fast"
            times = []
            for _ in range(min(rounds, _MAX_ROUNDS)):
                for output in ours, theirs:
                    shutil.rmtree(output, ignore_errors=True)
                peer = _seconds(_PEER, library, theirs, self.size)
                times.append((peer, _seconds(*command), _seconds(*command)))
            sizes = [[p.stat().st_size for p in out.glob("*.png")] for out in (ours, theirs)]
            sample = [
                (p.stat().st_size, _size_by_pillow(p)) for p in sorted(ours.glob("*.png"))[:40]
            ]
        np.testing.assert_equal(list(map(len, sizes)), [self.count] * 2, "pictures written")
        peer, first, again = np.min(times, axis=0)
        yield speed_row(self.name, "pyrender", first, peer)
        yield size_row(f"{self.name} PNG", "pyrender", *map(np.mean, sizes))
        # The peer's pictures, lit by three lights, hold less detail than pbrpy's studio.
        yield size_row(f"{self.name} PNG", "same by Pillow", *np.mean(sample, 0))
        yield speed_row(f"{self.name} rerun", "first run", again, first)


class FinalCase(BatchCase):
    @property
    def peer_names(self) -> list[str]:
        return ["blender"] * ("PBRPY_BLENDER_PYTHON" in os.environ)

    def run(self, peer_names: Sequence[str], rounds: int) -> Iterator[Row]:
        script = Path(__file__).parents[1] / "peers" / "batch_with_blender.py"
        blender = os.environ["PBRPY_BLENDER_PYTHON"], "-I"
        with tempfile.TemporaryDirectory() as scratch:
            library, ours, theirs, sky = (
                Path(scratch, x) for x in ("library", "ours", "theirs", "sky.exr")
            )
            library.mkdir()
            self.write(library, self.count)
            pbrpy.save(sky, pbrpy.Environment("relief").pixels())
            peer = _seconds(script, library, theirs, self.size, sky, python=blender)
            options = "--size", self.size, "--quality", "final", "--denoise", "--environment", sky
            first = _seconds("pbrpy", "preview", library, "-o", ours, *options, "--no-progress")
            counts = [len(list(out.glob("*.png"))) for out in (ours, theirs)]
        np.testing.assert_equal(counts, [self.count] * 2, "pictures written")
        yield speed_row(self.name, "blender", first, peer)


CASES = [
    BatchCase("rows", write_table, 1000, 512),
    BatchCase("sets", write_sets, 100, 256),
    FinalCase("final sets", partial(write_sets, heights=True), 100, 256),
]
