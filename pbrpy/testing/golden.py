"""Comparing images with stored copies: what the `pbrpy_golden` fixture does."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.pixels import Pixels, as_pixels, is_linear
from pbrpy.images import save, to_display
from pbrpy.testing.images import assert_images_close, pixels_of

_PICTURES = ("expected", "actual", "difference")
_HOW_TO_ACCEPT = "If the image is right, run pytest with --pbrpy-update-golden."
# File systems allow 255 bytes, and a suffix follows.
_LONGEST_NAME = 160
_UNSAFE = re.compile(r"^\.|[^A-Za-z0-9_.,=+\[\]-]")


def file_name(text: str) -> str:
    """A name for one file, which no other text gets: unsafe bytes become %XX."""

    def escape(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))

    name = _UNSAFE.sub(escape, text)
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 17]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def difference_picture(actual: Pixels, expected: Pixels) -> NDArray[np.uint8]:
    """Black where two images are equal, through red to white where they differ most.

    A pixel that is NaN or infinite in either is cyan.
    """
    with np.errstate(invalid="ignore"):
        error = np.abs(actual.astype(np.float64) - expected).max(axis=-1)
    broken = ~np.isfinite(error)
    error[broken] = 0
    # The root keeps small differences visible beside large ones.
    heat = np.sqrt(error / (error.max() or 1))
    ramp = np.clip(3 * heat[..., None] - (0, 1, 2), 0, 1)
    picture: NDArray[np.uint8] = (255 * ramp).astype(np.uint8)
    picture[broken] = 0, 255, 255
    return picture


def _read(path: Path) -> Pixels:
    try:
        return pixels_of(path)
    except FileNotFoundError:
        raise AssertionError("there is no such file") from None
    except (ValueError, TypeError) as error:
        raise AssertionError(f"it cannot be read: {error}") from None


def _write(path: Path, pixels: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    save(path, pixels)


def _write_pictures(paths: dict[str, Path], actual: Pixels, expected: Pixels | None) -> list[str]:
    """Writes those that there are, and returns a line for each."""
    images = {"expected": expected, "actual": actual}
    if expected is not None and expected.shape == actual.shape:
        images["difference"] = difference_picture(actual, expected)
    lines = []
    for kind, image in images.items():
        if image is not None:
            try:
                _write(paths[kind], to_display(image) if is_linear(image) else image)
                lines.append(f"  {kind + ':':<12}{paths[kind]}")
            except OSError as error:
                lines.append(f"  {kind + ':':<12}not written: {error}")
    return lines


@dataclass
class Golden:
    """One test's golden images, in `folder`. Pictures of its failures go under `failures`."""

    folder: Path
    test: str
    failures: Path
    update: bool = False
    on_write: Callable[[Path], object] = lambda path: None
    _unnamed: int = field(default=0, init=False)

    def __call__(self, image: ArrayLike, name: str | None = None, **tolerances: Any) -> None:
        """Checks an image against its stored copy, with `assert_images_close`'s tolerances.

        An 8-bit image is kept as PNG and a linear one as EXR. The file is named after the test;
        tests of one module that give the same `name` share it.
        """
        __tracebackhide__ = True
        actual = as_pixels(image)
        if actual.ndim > 3:
            raise ValueError(
                f"an array of shape {actual.shape} is a stack of images: "
                "check them one by one, or make a sheet of them with pbrpy.grid"
            )
        stem = file_name(self._name(name))
        path = self.folder / f"{stem}.{'exr' if is_linear(actual) else 'png'}"
        own_folder = self.failures / file_name(self.test)
        prefix = "" if stem == own_folder.name else f"{stem}."
        pictures = {kind: own_folder / f"{prefix}{kind}.png" for kind in _PICTURES}
        for stale in filter(Path.exists, pictures.values()):
            stale.unlink()

        expected = None
        try:
            expected = _read(path)
            assert_images_close(actual, expected, **tolerances)
            return
        except AssertionError as error:
            reason = str(error).removeprefix("images: ")

        advice = _HOW_TO_ACCEPT
        if not np.isfinite(actual).all():
            advice = "The image holds NaN or infinity, so it cannot become a golden image."
        elif self.update:
            _write(path, actual)
            self.on_write(path)
            return
        written = _write_pictures(pictures, actual, expected)
        raise AssertionError("\n".join([f"golden image {path}: {reason}", *written, advice]))

    def _name(self, name: str | None) -> str:
        if name is None:
            self._unnamed += 1
            return self.test if self._unnamed == 1 else f"{self.test}.{self._unnamed}"
        if not isinstance(name, str) or not name:
            raise ValueError(f"name must be a string that is not empty, not {name!r}")
        return name
