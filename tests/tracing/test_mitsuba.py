"""Converged pictures against Mitsuba 3's. Its own noise is most of the difference."""

import numpy as np
import pytest

import pbrpy
from tests.oracle.panorama import compass, image_of
from tests.oracle.shapes import averaged
from tests.tracing.scenes import CORNELL_CAMERA, CORNELL_GLOW, cornell_box, cornell_faces

pytestmark = pytest.mark.unsanitized

SIZE = 6


@pytest.fixture(scope="module")
def peer():
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    from tests import mitsuba_scenes

    return mitsuba_scenes


def error_against(peer, scene, ours, strata):
    theirs = np.array(peer.mi.render(scene, spp=strata**2))
    return np.abs(ours[..., :3] - theirs).sum() / theirs.sum()


@pytest.mark.parametrize("bounces", [0, 12])
def test_a_cornell_box(peer, bounces):
    shapes = []
    for positions, triangles, color, emits in cornell_faces():
        lamp = {"emitter": {"type": "area", "radiance": peer.rgb(CORNELL_GLOW)}} if emits else {}
        bsdf = {"type": "twosided", "inner": peer.diffuse(color)[1]["bsdf"]}
        shapes.append(peer.mesh_of(positions, triangles, bsdf=bsdf, **lamp))
    ours = pbrpy.render(
        cornell_box(), size=SIZE, lights=[], bounces=bounces, samples=1 << 14, progress=False
    )
    error = error_against(peer, peer.scene_of(shapes, CORNELL_CAMERA, SIZE, bounces), ours, 100)
    print(f"Cornell box, {bounces} bounces: {error:.2%}")
    assert error < 0.01


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [("diffuse", [(0.8, 0.6, 0.4)]), ("metal", [0.4]), ("glass", [0.4]), ("medium", [])],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_shader_ball(peer, kind, arguments):
    model, children = getattr(peer, kind)(*arguments)
    camera = pbrpy.Camera(peer.BALL_CAMERA.position, fov=24)
    sky, integrator = pbrpy.Environment().pixels(), "path"
    if kind == "medium":  # Through a smooth surface, small lamps would leave Mitsuba too noisy.
        sky, integrator = image_of(compass), "volpathmis"
    options = {"shape": "shader_ball", "camera": camera, "background": "environment"}
    # The background is read at each pixel's centre, so the pixels must be small.
    large = pbrpy.render(model, size=16 * SIZE, environment=sky, bounces=200, samples=64, **options)
    ours = averaged(large, 16)
    scene = peer.scene_of([peer.ball_of(children)], camera, SIZE, 200, sky, integrator)
    error = error_against(peer, scene, ours, 192 if kind == "medium" else 128)
    print(f"{kind}: {error:.2%}")
    assert error < 0.01
