"""What a fit for each item found, and its maps as textures."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import directions, images
from pbrpy._base.colors import encode_srgb
from pbrpy._base.conversions import convert
from pbrpy._base.files import PathLike, as_path
from pbrpy.fitting.batched import NORMAL, Batch, Items, Solutions
from pbrpy.fitting.items import Layout
from pbrpy.fitting.optimizer import each_unknown
from pbrpy.fitting.problem import spans
from pbrpy.fitting.result import MAX_RELATIVE_ERROR
from pbrpy.fitting.samples import Floats
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.models.openpbr import OpenPBR
from pbrpy.models.parameters import Parameter
from pbrpy.textures.texture import Texture

Flags = NDArray[np.bool_]


@dataclass(frozen=True, repr=False, eq=False)
class BatchFit:
    """The result of `pbrpy.fit` with `axis`. Each array begins with the items' axes."""

    model: Model
    """A stack of the items' shape."""
    values: dict[str, Floats]
    """Each fitted parameter. "n" has unit normals."""
    uncertainty: dict[str, Floats]
    """Standard errors, infinite if unbounded. That of "n" is an angle, in radians."""
    covariance: Floats
    """Of each item's unknowns. A colour has three rows, and "n" has two, for its slopes."""
    undetermined: dict[str, Flags]
    """Where the data say nothing of a parameter, alone or in some combination."""
    at_bounds: dict[str, Flags]
    residuals: Floats
    """Model less data in the loss's terms, shaped like the samples. NaN for one left out."""
    rms: Floats
    converged: Flags
    _tilted: Floats | None = field(default=None)  # the normals, in the frames of those given

    def __repr__(self) -> str:
        used = self.rms[np.isfinite(self.rms)]
        lines = [
            f"Fits of {type(self.model).__name__} to items of shape {self.rms.shape}: "
            f"median rms residual {np.median(used):.3g}, {self.converged.mean():.1%} converged"
        ]
        for name, errors in self.uncertainty.items():
            lines.append(
                f"  {name}: median standard error {np.median(errors):.2g}, "
                f"not determined in {self.undetermined[name].mean():.1%}"
            )
        return "\n".join(lines)

    def _check_picture(self) -> None:
        if self.rms.ndim != 2:
            raise ValueError(f"textures need items of shape (H, W), not {self.rms.shape}")

    def to_material(self) -> Material | OpenPBR:
        """The model with a `Texture` for each map, to preview or save. The items must be (H, W).

        A `CookTorrance` becomes the `Material` that has its colour, metallic, roughness and index.
        """
        self._check_picture()
        model = self.model
        if isinstance(model, CookTorrance):
            model = Material(model.base_color, model.metallic, model.roughness, ior=model.ior)
        if not isinstance(model, Material | OpenPBR):
            raise TypeError(
                f"a {type(model).__name__} takes no textures: "
                "fit a Material, an OpenPBR or a CookTorrance, or save the arrays in `values`"
            )
        maps: dict[str, Any] = {}
        for f in model._variable_fields():
            value, channels = getattr(model, f.name), (3,) * (f.width > 1)
            if isinstance(value, np.ndarray) and value.ndim > len(channels):
                maps[f.name] = Texture(np.broadcast_to(value, self.rms.shape + channels))
        if self._tilted is not None:
            name = "normal" if isinstance(model, Material) else "geometry_normal"
            maps[name] = Texture(0.5 * self._tilted + 0.5)
        return model.replace(**maps)

    def save(self, folder: PathLike, name: str = "material") -> list[Path]:
        """Writes a texture set of 16-bit PNG files, such as `name_roughness.png`, and lists them.

        It has the colour, metallic, roughness and normal. For other maps, save `to_material()`.
        """
        self._check_picture()
        folder = as_path("folder", folder)
        if not name or Path(name).name != name:
            raise ValueError(f"name must be a plain name for the files to begin with, not {name!r}")
        roles = {self.model._roles.get(r, r): r for r in ("base_color", "metallic", "roughness")}
        if others := [p for p in self.values if p not in (*roles, NORMAL)]:
            raise ValueError(
                f"a texture set has no map of {' or '.join(others)}: "
                "use to_material().save(path), or save the arrays in `values`"
            )
        maps = {} if self._tilted is None else {"normal_gl": 0.5 * self._tilted + 0.5}
        for parameter, role in roles.items():
            if (value := getattr(self.model, parameter, None)) is None:
                continue
            if role == "base_color":
                maps["basecolor"] = np.broadcast_to(encode_srgb(value), (*self.rms.shape, 3))
            else:
                maps[role] = np.broadcast_to(value, self.rms.shape)[..., None]
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{name}_{kind}.png" for kind in maps]
        for path, pixels in zip(paths, maps.values(), strict=True):
            images.save(path, np.rint(65535 * np.clip(pixels, 0, 1)).astype(np.uint16))
        return paths


def summarize_each(
    model: Model,
    chosen: Sequence[Parameter],
    batch: Batch,
    best: Solutions,
    items: Items,
    layout: Layout,
) -> BatchFit:
    def shaped(array: Any) -> NDArray[Any]:
        return np.reshape(array, (*layout.items, *array.shape[1:]))

    residuals, covariance = batch.examine(best.x)
    size = best.x.shape[1]
    freedom = best.residual_count - size
    variances = covariance.reshape(batch.size, -1)[:, :: size + 1]
    # With no residual to spare, nothing tells the noise.
    unbounded = ~np.isfinite(variances) | (freedom <= 0)[:, None]
    with np.errstate(all="ignore"):
        covariance *= (best.cost / np.maximum(freedom, 1))[:, None, None]
        rms = np.sqrt(best.cost / best.residual_count)
    variances[unbounded] = np.inf
    # By unknown and then by item, so that NumPy's loops are long.
    x, errors = np.ascontiguousarray(best.x.T), np.sqrt(variances.T, order="C")
    usual = np.diff(each_unknown(chosen, [p.usual_range() for p in chosen])).astype(np.float32)

    values, uncertainty, undetermined, at_bounds, changes, tilted = {}, {}, {}, {}, {}, None
    for p, span in zip(chosen, spans(chosen), strict=True):
        value, error = x[span], errors[span]
        undetermined[p.name] = shaped((error > MAX_RELATIVE_ERROR * usual[span]).any(0))
        distance = np.minimum(value - p.low, p.high - value)
        at_bounds[p.name] = shaped((distance < 1e-4 * usual[span]).any(0))
        if p.name == NORMAL:
            tilted = directions.normalize(np.stack([*value, np.ones_like(value[0])], -1))
            values[p.name] = shaped(convert("to_world", tilted, items.n[:, 0], items.tangent[:, 0]))
            uncertainty[p.name] = shaped(np.hypot(*error) * tilted[:, 2])
            tilted = shaped(tilted)
        else:
            values[p.name], uncertainty[p.name] = (shaped(p.argument(a.T)) for a in (value, error))
            # Rounding to float32 may have carried a bound outward.
            changes[p.name] = np.clip(values[p.name], p.low, p.high, dtype=np.float64)
    return BatchFit(
        model=model.replace(**changes),
        values=values,
        uncertainty=uncertainty,
        covariance=shaped(covariance),
        undetermined=undetermined,
        at_bounds=at_bounds,
        residuals=np.moveaxis(shaped(residuals), -2, layout.axis),
        rms=shaped(rms),
        converged=shaped(best.converged & (best.residual_count > 0)),
        _tilted=tilted,
    )
