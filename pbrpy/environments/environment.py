"""The public `Environment`."""

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.arguments import number, suggestion
from pbrpy._base.pictured import Pictured
from pbrpy._base.pixels import white_of
from pbrpy._base.schema import MAX_INTENSITY
from pbrpy.environments import builtin
from pbrpy.tensors.holder import Holder, Recipe, is_compiling, is_tensor, takes_tensors
from pbrpy.textures.source import Source, as_source
from pbrpy.textures.texels import decoding_table

EnvironmentSource: TypeAlias = str | os.PathLike[str] | bytes | ArrayLike


@dataclass(frozen=True, init=False, repr=False)
class Environment(Holder, Pictured):
    """Radiance from every direction, as an equirectangular image with +Y at the top.

    source: "studio", "relief", "outdoor" or "white"; an image file, such as .hdr or .exr; or an
        (H, W, 3) array. Its middle lies toward -Z, behind the shape for the default camera.
    rotation: in degrees about +Y, anticlockwise from above.
    intensity: multiplies the radiance.
    """

    _stand_ins: ClassVar = {"source": "white", "rotation": 0.0, "intensity": 1.0}

    rotation: float
    intensity: float
    _identity: str
    _image: Source | None = field(compare=False)

    @takes_tensors
    def __init__(
        self, source: EnvironmentSource = "studio", *, rotation: float = 0.0, intensity: float = 1.0
    ) -> None:
        is_word = isinstance(source, str) and source.isalpha() and not os.path.exists(source)  # noqa: PTH110
        if isinstance(source, str) and source in builtin.MAKERS:
            vars(self).update(_identity=source, _image=None)
        elif is_word:
            raise ValueError(
                f"{source!r} is neither a file nor one of the environments "
                f"{', '.join(map(repr, builtin.MAKERS))}.{suggestion(source, builtin.MAKERS)}"
            )
        else:
            image = as_source(source)
            if image.header.format != "array" and image.header.height == 6 * image.header.width:
                raise ValueError(f"{image} is a cube map: convert it to an equirectangular image")
            vars(self).update(_identity=image.identity, _image=image)
        self._place(rotation, intensity)

    def _adopt_tensors(self, tensors: Mapping[str, Any]) -> None:
        super()._adopt_tensors(tensors)
        if "source" in tensors:
            del vars(self)["_identity"], vars(self)["_image"]

    def _missing(self, name: str) -> Any:
        if name in ("_identity", "_image") and self._tensors:
            return getattr(self.detach(), name)
        return super()._missing(name)

    def _place(self, rotation: float, intensity: float) -> None:
        vars(self).update(
            rotation=number("rotation", rotation, -1e6, 1e6),
            intensity=number("intensity", intensity, 0.0, MAX_INTENSITY),
        )

    def replace(self, *, rotation: float | None = None, intensity: float | None = None) -> Self:
        """The same image, rotated or scaled. It shares the tables prepared for this one."""
        if is_compiling():
            changes = {"rotation": rotation, "intensity": intensity}
            return object.__new__(type(self))._defer(Recipe(changes, self))
        rotation = self.rotation if rotation is None else rotation
        intensity = self.intensity if intensity is None else intensity
        if self._tensors or is_tensor(rotation) or is_tensor(intensity):
            source: Any = self._tensors.get("source")
            source = self._image or self._identity if source is None else source
            return type(self)(source, rotation=rotation, intensity=intensity)
        other = copy.copy(self)
        other._place(rotation, intensity)
        return other

    def _without_image(self) -> Self:
        other = copy.copy(self)
        vars(other)["_image"] = None
        return other

    def pixels(self) -> NDArray[np.float32]:
        """The linear (H, W, 3) image, before rotation and intensity."""
        return np.array(self._radiance(), order="C")

    def _radiance(self) -> NDArray[np.float32]:
        """`pixels` without the copy: it may be the source's own memory."""
        if self._image is None:
            return builtin.MAKERS[self._identity]()
        stored = self._image.in_rec709(self._image.pixels(0, as_stored=True)[0])
        colors = stored[..., :3] if stored.shape[2] >= 3 else stored[..., :1].repeat(3, -1)
        if colors.dtype.kind == "u":
            return decoding_table(white_of(colors), srgb=True)[colors]
        lowest = colors.min()
        if not colors.max() <= MAX_INTENSITY or not np.isfinite(lowest):
            raise ValueError(f"{self!r} holds NaN, infinity or a radiance above {MAX_INTENSITY:g}")
        # Lossy compression and colour conversion leave small negative values in real files.
        return np.asarray(np.maximum(colors, 0) if lowest < 0 else colors, np.float32)

    def __repr__(self) -> str:
        source = repr(self._identity) if self._image is None else str(self._image)
        rotation = f", rotation={self.rotation}" if self.rotation else ""
        intensity = f", intensity={self.intensity}" if self.intensity != 1 else ""
        return f"Environment({source}{rotation}{intensity})"
