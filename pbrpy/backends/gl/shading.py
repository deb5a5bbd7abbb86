"""The draws that shade one binding's materials, on a shape or a mesh."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pbrpy._base import schema
from pbrpy._base.errors import LoopLimitError
from pbrpy._base.kernel import BoundTexture, FlatScene, MaterialBinding, decode_named
from pbrpy.backends.gl.render_program import (
    MAX_UNIFORM_ROWS,
    STACK_PARAMETERS,
    ProgramKey,
    program,
    texture_field,
)
from pbrpy.backends.gl.runtime.program import Triangles
from pbrpy.backends.gl.runtime.queue import NOTHING, Queue
from pbrpy.backends.gl.runtime.session import current_device
from pbrpy.backends.gl.runtime.storage import Image

TILE = 1024  # pixels on a side of a target

# llvmpipe ends a shader's loops after 65535 rounds in all. A user's BRDF may have loops of its own.
_PAIRS_PER_PASS, _USER_PAIRS_PER_PASS = 256, 32
_SAMPLED = schema.MATERIAL_SETTINGS["environment"].index("sampled")
_PLACING_ROWS = [
    row
    for row, field in enumerate(schema.RECORDS["Sampler"])
    if field.name in ("to_u", "to_v", "size")
]
_PIXEL_COST = 8  # in evaluations, without its lights


def within_loop_limit(render: Callable[[int], None]) -> None:
    """Calls `render(pairs)`, with fewer pairs of samples a pass each time that loops are cut."""
    pairs = _USER_PAIRS_PER_PASS
    while pairs > 1:
        try:
            return render(pairs)
        except LoopLimitError:
            pairs //= 2
    return render(1)


def sample_passes(scene: FlatScene, binding: MaterialBinding, user_pairs: int) -> list[range]:
    """The pairs of the environment's samples that each pass takes."""
    environment = decode_named(schema.MATERIAL_SETTINGS, binding.settings)["environment"]
    count = decode_named(schema.SETTINGS, scene.settings)["pairs"]
    pairs = range(count * (environment == _SAMPLED))
    step = user_pairs if binding.shader else _PAIRS_PER_PASS
    return [pairs[first : first + step] for first in pairs[::step]]


def _placement(texture: BoundTexture) -> tuple[object, ...]:
    """What decides which texels a pixel reads. A material's maps usually have it in common."""
    settings = decode_named(schema.TEXTURE_SETTINGS, texture.settings)
    lookup = [code for name, code in settings.items() if name not in ("field", "content")]
    return *lookup, texture.sampler[_PLACING_ROWS].tobytes()


class Shading:
    """`flags` are those of its ProgramKey that hold for every draw."""

    def __init__(
        self, scene: FlatScene, binding: MaterialBinding, user_pairs: int, **flags: bool
    ) -> None:
        self._scene, self._binding = scene, binding
        settings = decode_named(schema.SETTINGS, scene.settings)
        self.passes = sample_passes(scene, binding, user_pairs)
        self._cost = _PIXEL_COST + settings["lights"]
        self._samplers = [texture.sampler for texture in binding.textures]
        places = list(map(_placement, binding.textures))
        self._key = ProgramKey(
            binding.kernel.model,
            binding.kernel.options,
            scene.settings,
            binding.settings,
            tuple(texture.settings for texture in binding.textures),
            tuple(map(places.index, places)),
            len(binding.kernel.fields) + sum(map(len, [scene.constants, *self._samplers])),
            not current_device().hardware,
            **flags,
        )
        self.uniforms: dict[str, Any] = {}
        tables = scene.environment._asdict() | scene.mesh._asdict()
        self.inputs: dict[str, Any] = {
            "pbr_table_of_model": binding.kernel.table,
            **{f"pbr_{name}": table for name, table in tables.items()},
            **{f"pbr_texture{texture_field(t.settings)}": t.table for t in binding.textures},
        }

    def choose_materials(self, first: int, count: int = 1, height: int = 0) -> None:
        """Several lie one below the other in the next target, each `height` pixels high."""
        parameters, shader = self._binding.parameters[first : first + count], self._binding.shader
        scene, lights = (
            self._scene.constants[part]
            for part in (slice(schema.SCENE_ROWS), slice(schema.SCENE_ROWS, None))
        )
        constants = np.concatenate([scene, parameters[0], *self._samplers, lights])
        constants.flags.writeable = False
        self.uniforms = shader.uniforms(first) if shader else {}
        storage = self.uniforms if len(constants) <= MAX_UNIFORM_ROWS else self.inputs
        storage["pbr_constant_rows"] = constants
        if self._key.is_stack:
            relayed = parameters[:, :STACK_PARAMETERS].reshape(-1, 4).copy()
            relayed.flags.writeable = False
            self.inputs["pbr_stack_rows"] = relayed
            self.uniforms["pbr_stack"] = len(parameters), height

    def draw(
        self,
        queue: Queue,
        targets: Sequence[Image],
        primitives: int,
        pairs: range | None = None,
        *,
        is_final: bool = False,
        inputs: Mapping[str, Any] = NOTHING,
        **options: Any,
    ) -> None:
        """Draws those `pairs` of the environment's samples, or without them all the other light.

        Any but a final draw adds to its targets.
        """
        key = self._key._replace(
            is_sampling_pass=pairs is not None,
            has_earlier_pass=is_final and bool(self.passes),
            is_final=is_final,
        )
        fragment, vertex = program(key)
        shader = self._binding.shader
        if pairs:
            self.uniforms["pbr_pairs"] = pairs.start, pairs.stop
        queue.draw(
            (fragment, shader.text) if shader else fragment,
            targets,
            cost=_PIXEL_COST + 2 * len(pairs) if pairs else self._cost,
            triangles=Triangles(vertex, primitives),
            uniforms=self.uniforms,
            inputs={**self.inputs, **inputs},
            adds=not is_final,
            points=key.is_mesh,
            **options,
        )
