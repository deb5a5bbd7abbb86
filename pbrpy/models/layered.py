"""What `Material` and `OpenPBR` share: parameters that may be textures."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pbrpy import terms
from pbrpy._base import libraries, schema
from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import ColorLike
from pbrpy._base.files import PathLike, as_path
from pbrpy._base.spectra import VISIBLE, rgb_weights
from pbrpy.measured_files import Unit, optical_constants
from pbrpy.models import document, glass_table
from pbrpy.models.mapping import VECTOR_MAPS, map_field
from pbrpy.models.model import Model
from pbrpy.textures.texture import Texture

Number: TypeAlias = ArrayLike | Texture
Color: TypeAlias = ColorLike | Texture

_DISPLACEMENT = schema.Field("displacement", 1)
_UNMAPPED_VECTORS = {name: np.array(value) for name, (_, value) in VECTOR_MAPS.items()}


def is_materialx(path: PathLike) -> bool:
    return as_path("path", path).suffix.lower() == ".mtlx"


def without_value(name: str) -> ValueError:
    return ValueError(
        f"{name} is a Texture, which has a value only at a point of a rendered shape; "
        f"use material.replace({name}=...) to give it one"
    )


class Layered(Model):
    """A model of layers, any of whose parameters may be a `Texture`."""

    _is_prefiltered = True
    _has_terms = True

    _shader: ClassVar[str]
    _glass_curve: ClassVar[str]  # the Fresnel term of a solid
    _format: ClassVar[str]  # of its JSON files
    _first_render_field: ClassVar[str]  # Only renders read a texture in this or a later field.

    def save(self, path: PathLike, *, embed: bool = False) -> None:
        """Writes a JSON file. Textures' files go in as relative paths, or whole with `embed`."""
        if is_materialx(path):
            raise ValueError("only an OpenPBR can be saved as MaterialX: save this as .json")
        document.save(self.detach(), path, embed=embed)

    @classmethod
    def load(cls, path: PathLike, *, root: PathLike | None = None) -> Self:
        """Reads what `save` wrote. Textures must be inside `root`, by default the file's folder."""
        if not is_materialx(path):
            return document.load(cls, path, root=root)
        first, *others = libraries.load_materials(path, root=root).values()
        if others or not isinstance(first, cls):
            held = f"{1 + len(others)} materials" if others else f"a pbrpy.{type(first).__name__}"
            raise ValueError(f"{str(path)!r} holds {held}, so read it with pbrpy.load_materials")
        return first

    def to_json(self, folder: PathLike | None = None) -> str:
        """What `save` writes. Textures' files are embedded, or given as paths from `folder`."""
        return document.to_json(self.detach(), folder)

    @classmethod
    def from_json(cls, text: str, folder: PathLike = ".", *, root: PathLike | None = None) -> Self:
        """Reads what `to_json` gave. Paths start from `folder`, which is the default `root`."""
        return document.from_json(cls, text, folder, root=root)

    @classmethod
    def from_nk(cls, table: PathLike | ArrayLike, *, unit: Unit | None = None, **more: Any) -> Self:
        """A metal from a file or rows of wavelength, n and k. `more` are its other parameters."""
        n, k = optical_constants(table, unit)
        head_on, at_82 = terms.f_conductor([[1], [1 / 7]], n, k) @ rgb_weights(VISIBLE)
        return cls(**cls._metal(np.clip(head_on, 0, 1), at_82) | more)

    @staticmethod
    def _metal(head_on: FloatArray, at_82: FloatArray) -> dict[str, object]:
        """The parameters of a metal with these reflectances at 0 and at 82 degrees."""
        raise NotImplementedError

    def _define_mapped(self, given: Mapping[str, Any], **options: object) -> None:
        """`given` has the constructor's arguments, with None for a vector that has no map."""
        fields = [
            (index, f) for index, f in enumerate(schema.MODELS[self._shader]) if f.name in given
        ]
        vars(self)["_maps"] = tuple(
            map_field(index, field, given[field.name])
            for index, field in fields
            if isinstance(given[field.name], Texture)
        )
        values: dict[str, object] = {}
        arguments: dict[str, object] = {}
        for _, (name, *_) in fields:
            value = given[name]
            is_map = isinstance(value, Texture) or (value is None and name in VECTOR_MAPS)
            (arguments if is_map else values)[name] = value
        if "displacement" in given:
            texture = arguments["displacement"] = given["displacement"]
            if texture:
                map_field(-1, _DISPLACEMENT, texture)  # It refuses a colour's factor or bias.
        arguments |= {name: value for name, value in options.items() if name in given}
        self._define(self._shader, values, arguments, options)
        if self._is_two_sided and self._is_solid:
            table = glass_table.load(self._glass_curve, anisotropic=self._reads_tangent)
            vars(self)["_kernel"] = self._kernel._replace(table=table)

    def _derive(self, given: Mapping[str, FloatArray]) -> dict[str, FloatArray]:
        """A texture's factor takes the place of its parameter."""
        factors = {
            mapped.field.name: np.broadcast_to(
                mapped.texture.factor, (3,) * (mapped.field.width > 1)
            )
            for mapped in self._maps
        }
        names = (field.name for field in schema.MODELS[self._shader] if field.name not in given)
        return factors | {name: _UNMAPPED_VECTORS[name] for name in names if name in VECTOR_MAPS}

    def _nonzero(self, given: Mapping[str, FloatArray], names: tuple[str, ...]) -> set[str]:
        """Those of these parameters that are not 0 everywhere, and every map that is not."""
        on = {
            m.field.name for m in self._maps if np.any(m.texture.factor) or np.any(m.texture.bias)
        }
        return on | {name for name in names if name in given and given[name].any()}

    def _check_textures(self) -> None:
        for mapped in self._maps:
            names = [field.name for field in schema.MODELS[self._shader]]
            if mapped.index < names.index(self._first_render_field) or mapped.kind == "direction":
                raise without_value(mapped.field.name)

    def _run(self, operation: int, inputs: tuple[object, ...], out: object, backend: str) -> Any:
        self._check_textures()
        return super()._run(operation, inputs, out, backend)
