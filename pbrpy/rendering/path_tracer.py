"""Path-traced frames of a shape, a mesh or a scene."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from pbrpy.meshes.flat import FlatGeometry
from pbrpy.models.model import Model, choose_backend
from pbrpy.rendering.adaptive import draw_final, most_samples
from pbrpy.rendering.film import Film
from pbrpy.rendering.mesh_render import material_table, mesh_shape
from pbrpy.rendering.options import Setup
from pbrpy.rendering.scene import DEFAULT_SAMPLES
from pbrpy.rendering.shape_meshes import shape_geometry
from pbrpy.rendering.traced_scene import flatten_traced


def most_paths(setup: Setup) -> int:
    """For each pixel."""
    return most_samples(setup) if setup.quality == "final" else setup.samples or DEFAULT_SAMPLES


class PathTracer:
    """Traces geometry with `model` on it, or else with its groups' own materials.

    geometry: a mesh's, or the name of a built-in shape.
    report: hears of each number of paths that have been traced.
    """

    def __init__(
        self,
        geometry: FlatGeometry | str,
        model: Model | None,
        backend: str,
        report: Callable[[int], None] = lambda _: None,
    ) -> None:
        self._flat = shape_geometry(geometry) if isinstance(geometry, str) else geometry
        self._shape = None if isinstance(geometry, str) else mesh_shape(geometry)
        self._materials = material_table(self._flat, model)
        if self._shape is None:
            (batch,) = self._materials.batches
            self._materials.batches = [batch._replace(on_mesh=False, tile_length=1.0)]
        self._backend = choose_backend(self._materials.models, backend)
        self._has_model, self._report = model is not None, report

    def film(self, setup: Setup, image: int = 0) -> Film:
        """A picture with no samples yet. `image` is the model's place in its stack."""
        setup = setup._replace(shape=self._shape or setup.shape)
        traced = flatten_traced(
            setup, self._flat, self._materials, image if self._has_model else None
        )
        return Film(setup, traced, self._backend, self._report)

    def draw(self, setup: Setup, out: NDArray[Any]) -> None:
        """Fills (images, height, width, 4), with an image for each model of a stack."""
        for index, picture in enumerate(out):
            film = self.film(setup, index)
            if setup.quality == "final":
                draw_final(film, setup, picture)
                self._report(film.counts.size * most_paths(setup) - int(film.counts.sum()))
            else:
                film.add(most_paths(setup))
                film.develop(picture)
