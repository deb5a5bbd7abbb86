"""Frames of a mesh or a scene."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import MeshFrame, MeshTables, Window
from pbrpy.meshes.flat import FlatGeometry
from pbrpy.models.model import Model, choose_backend
from pbrpy.rendering.materials import MaterialTable
from pbrpy.rendering.options import Setup
from pbrpy.rendering.scene import flatten_scene, placed_camera
from pbrpy.rendering.shapes import Shape
from pbrpy.scenes.camera import clip_matrix, pixel_size

_LARGEST_OPAQUE_PASS = 1024
# A Function is called with all of a tile's samples at once.
_MOST_PYTHON_SAMPLES = 4096

# Both are kept for as long as the geometry lives.
_shapes: WeakKeyDictionary[FlatGeometry, Shape] = WeakKeyDictionary()
_own_materials: WeakKeyDictionary[FlatGeometry, MaterialTable] = WeakKeyDictionary()


def _view(flat: FlatGeometry) -> tuple[float, float]:
    """Straight at something flat, down on something low, and three quarters to the rest."""
    width, height, depth = np.subtract(flat.high, flat.low)
    if depth < 0.3 * max(width, height) and depth < height:
        return 0.0, 0.0
    return (0.0, 55.0) if height < 0.1 * max(width, depth) else (24.0, 16.0)


def _shape_of(flat: FlatGeometry) -> Shape:
    reach = float(np.hypot(flat.hull[:, 0], flat.hull[:, 2]).max())
    return Shape(
        "mesh",
        flat.hull,
        (flat.high[0], -flat.low[1], flat.high[2]),
        _view(flat),
        1.0,
        (max(reach, 0.05), max(1.35 * reach, 0.5)),
        flat.centre,
        flat.radius,
    )


def mesh_shape(flat: FlatGeometry) -> Shape:
    if flat not in _shapes:
        _shapes[flat] = _shape_of(flat)
    return _shapes[flat]


def material_table(flat: FlatGeometry, model: Model | None) -> MaterialTable:
    """With `model` on the geometry, or else with its groups' own materials."""
    if model is not None:
        return MaterialTable(flat, [model])
    if flat not in _own_materials:
        own = [group.material for group in flat.groups if group.material]
        _own_materials[flat] = MaterialTable(flat, own)
    return _own_materials[flat]


def _opaque_setup(setup: Setup) -> Setup:
    # Shrunk by a common factor of both sides, if any, which keeps its proportions exact.
    common = math.gcd(setup.width, setup.height)
    wanted = -(-max(setup.width, setup.height) // _LARGEST_OPAQUE_PASS)
    shrink = max(k for k in range(1, wanted + 1) if common % k == 0)
    width, height = setup.width // shrink, setup.height // shrink
    return setup._replace(width=width, height=height, background=None, gain=1.0, display=False)


class MeshRenderer:
    """Draws geometry with `model` on it, or else with its groups' own materials."""

    def __init__(self, flat: FlatGeometry, model: Model | None, backend: str) -> None:
        self._shape, self._materials = mesh_shape(flat), material_table(flat, model)
        models = [batch.model for batch in self._materials.batches]
        self._is_python = models[0].backends == ("cpu",)
        self._backend = choose_backend(models, backend)
        self._tables = MeshTables(
            vertices=flat.vertices,
            triangles=flat.triangles,
            scales=flat.scales,
            materials=self._materials.rows,
            bounds=self._materials.bounds,
        )

    def draw(self, setup: Setup, out: NDArray[Any]) -> None:
        """Fills (images, height, width, 4), with an image for each model of a stack."""
        if self._is_python and (setup.samples or 0) > _MOST_PYTHON_SAMPLES:
            raise ValueError(f"a Function on a mesh takes at most {_MOST_PYTHON_SAMPLES} samples")
        setup, behind = setup._replace(shape=self._shape), None
        if self._materials.opaque_flags and setup.output is None:
            behind = self._frame(_opaque_setup(setup), self._materials.opaque_flags, None)
        self._backend.render_mesh(self._frame(setup, self._materials.flags, behind), out)

    def _frame(self, setup: Setup, flags: bytes, behind: MeshFrame | None) -> MeshFrame:
        levels = max(behind.width, behind.height).bit_length() if behind else 0
        scene = flatten_scene(setup, self._materials.batches, self._tables, levels)
        camera = placed_camera(setup)

        def window_at(left: int, top: int, width: int, height: int) -> Window:
            corner = left - setup.width / 2, top - setup.height / 2
            matrix = clip_matrix(camera, setup.height, corner, (width, height))
            return Window(matrix, *corner, pixel_size(camera, setup.height))

        return MeshFrame(scene, flags, setup.width, setup.height, window_at, behind)
