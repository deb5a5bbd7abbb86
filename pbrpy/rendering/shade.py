"""`shade`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base import schema
from pbrpy._base.arguments import described
from pbrpy._base.colors import ColorLike
from pbrpy._base.kernel import FlatScene
from pbrpy.backends import Backend
from pbrpy.environments import Environment, EnvironmentSource
from pbrpy.models.differentiable import shapes
from pbrpy.models.model import Model, choose_backend
from pbrpy.rendering import shade_tensors
from pbrpy.rendering.materials import Batch
from pbrpy.rendering.options import Setup, check_options, environment_of, light_list
from pbrpy.rendering.scene import DEFAULT_SAMPLES, flatten_scene
from pbrpy.scenes.lights import Light, PointLight
from pbrpy.tensors.call import Call, broadcast, checked
from pbrpy.tensors.holder import is_compiling, is_tensor, to_numpy, uncompiled


def shade(
    model: Model,
    n: ArrayLike,
    v: ArrayLike,
    *,
    position: ArrayLike | None = None,
    tangent: ArrayLike | None = None,
    lights: Light | Iterable[Light] | None = None,
    environment: Environment | EnvironmentSource | None = None,
    samples: int | None = None,
    ambient: ColorLike = 0.0,
    out: NDArray[np.floating[Any]] | None = None,
    backend: Backend = "auto",
) -> NDArray[np.float32]:
    """The linear radiance that surface points send toward the eye, as `(..., 3)`.

    It is what `render` gives at the same points. `n`, `v`, `position`, `tangent` and the model's
    parameters broadcast against each other. A point is black where `n` is zero or faces away.

    position: in the lights' space. Only point and spot lights need it.
    lights, environment, samples, ambient: as for `render`.

    If any of these is a tensor or holds one, so is the result. It is then differentiable, and
    `samples` is 256 by default.
    """
    arguments = model, (n, v, position, tangent), lights, environment, samples, ambient, out
    if is_compiling():
        from pbrpy.tensors.with_compile import call

        result: NDArray[np.float32] = call(f"{__name__}:_shade", *arguments, backend)
    else:
        result = uncompiled(_shade, *arguments, backend)
    return result


def _check_model(model: Model) -> None:
    if not isinstance(model, Model):
        raise TypeError(f"model must be a pbrpy model, not {described(model)}")
    if maps := [mapped.field.name for mapped in model._completed()._maps]:
        raise ValueError(
            f"these points have no texture coordinates: replace the Texture in {' and '.join(maps)}"
            " with an array of its values at the points"
        )
    if model._linked():
        model._check_single("a Shader that shades points")


def _flatten(model: Model, setup: Setup) -> FlatScene:
    no_rows = np.zeros((1, len(model._template_kernel.fields), 4), np.float32)
    return flatten_scene(setup, [Batch(model._plain(), no_rows)])


def _on_backend(model: Model, setup: Setup, inputs: Iterable[Any], out: Any, backend: str) -> Any:
    scene = _flatten(model, setup)
    kernel = model._kernel._replace(options=scene.bindings[0].kernel.options)
    return choose_backend([model], backend).shade_points(scene, kernel, tuple(inputs), out)


def _shade(
    model: Model,
    points: tuple[Any, ...],
    lights: Any,
    environment: Any,
    samples: int | None,
    ambient: Any,
    out: Any,
    backend: str,
) -> Any:
    _check_model(model)
    model._check_backend(backend)
    sky = environment_of(environment, lights)
    lights = [light._completed() for light in light_list(lights)]
    if points[2] is None and any(isinstance(light, PointLight) for light in lights):
        raise ValueError("a point light or a spot light needs position=, the place of each point")
    points = (*points[:2], *((0, 0, 0) if x is None else x for x in points[2:]))
    arguments = {f: checked(f, x) for f, x in zip(schema.SHADE.inputs, points, strict=True)}
    holders = [model, *lights, *([sky._completed()] if sky else [])]
    tensors = [x for holder in holders for x in holder._tensors.values()]
    tensors += filter(is_tensor, (*points, ambient))

    def setup(**lighting: Any) -> Setup:
        given = {"lights": lights, "environment": sky, "samples": samples, "ambient": ambient}
        return check_options(False, None, size=1, antialias=False, **given | lighting)

    if not tensors:
        broadcast(arguments, shapes(model))
        return _on_backend(model, setup(), arguments.values(), out, backend)
    if out is not None:
        raise TypeError("out= cannot be used with tensors")
    if sky and samples is None:
        samples = DEFAULT_SAMPLES
    call = Call(tensors)
    shape = broadcast(arguments, shapes(model), call.xp)
    # The kernels shade in float32 alone.
    may_be_single = call.xp.precision is np.float32 or backend == "gl" or not model._is_analytic
    if may_be_single and call.xp.can_use_kernels:
        inputs, out = map(call.as_numpy, arguments.values()), call.xp.empty((*shape, 3))
        ambient = to_numpy(ambient)
        return call.xp.from_numpy(_on_backend(model, setup(), inputs, out, backend))
    plain = setup(
        lights=[light._plain() for light in lights],
        environment=sky and sky._plain(),
        ambient=0.0 if is_tensor(ambient) else ambient,
    )
    lighting = shade_tensors.Lighting(_flatten(model, plain), lights, sky, ambient)
    return shade_tensors.shade(call, model, lighting, arguments, shape, backend)
