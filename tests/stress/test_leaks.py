"""Long runs leave memory, GL objects, threads and file descriptors as they were."""

import ctypes
import gc
import sys
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from tests.stress import jobs
from tests.stress.jobs import UP

pytestmark = pytest.mark.unsanitized  # AddressSanitizer keeps freed memory.


def usage(backend):
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    resident = int(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0])
    return {
        "KiB": resident,
        "Python blocks": sys.getallocatedblocks(),
        "files": len(list(Path("/proc/self/fd").iterdir())),
        "threads": len(list(Path("/proc/self/task").iterdir())),
        **(pbrpy.gl.object_counts() if backend == "gl" else {}),
    }


def assert_flat(step, backend, warm_up, count, *, kib, blocks):
    for index in range(warm_up):
        step(index)
    before = usage(backend)
    for index in range(warm_up, warm_up + count):
        step(index)
    after = usage(backend)
    print(before, after, sep="\n")
    allowed = {"KiB": kib, "Python blocks": blocks}
    for name in before:
        assert after[name] - before[name] <= allowed.get(name, 0), name


def head_on(model, backend, **scene):
    """A matte surface that faces a light of intensity π shows its own colour."""
    light = pbrpy.DirectionalLight(UP, np.pi)
    return pbrpy.render(model, size=9, lights=[light], backend=backend, **scene)[4, 4, :3]


def many_renders(backend, count):
    wall = pbrpy.Mesh([(-30, -20, 0), (30, -20, 0), (0, 30, 0)])

    def step(index):
        color = (index % 997 / 997, 0.5, 1 / (1 + index))
        camera = pbrpy.Camera((0, 0, 4 + index // 16 * 1e-4))
        shape = wall if index % 16 == 0 else "sphere"
        pixel = head_on(pbrpy.Lambert(color), backend, shape=shape, camera=camera)
        assert np.abs(pixel - color).max() < 0.02, (index, pixel)

    assert_flat(step, backend, 600, count, kib=2048, blocks=700 + count // 100)


def test_many_renders(apart, backend, full_size):
    apart(many_renders, backend, 200_000 if full_size else 1000)


def many_textures(backend, count):
    def step(index):
        color = np.float32([index % 97 / 97, 0.5, 1 / (1 + index)])
        texture = pbrpy.Texture(np.tile(color, (128, 128, 1)), scale=(0.01, 0.01))
        pixel = head_on(pbrpy.Material(base_color=texture, specular=0.0), backend, shape="plane")
        assert np.abs(pixel - color).max() < 0.02, (index, pixel)

    # A table takes 350 KiB. The warm-up fills the cache of maps' records.
    assert_flat(step, backend, 260, count, kib=4096, blocks=500)


def test_many_textures(apart, backend, full_size):
    apart(many_textures, backend, 1000 if full_size else 100)


def many_environments(backend, count):
    def step(index):
        sky = pbrpy.Environment(np.full((64, 128, 3), 1 + index, np.float32))
        image = pbrpy.render(pbrpy.Lambert(1.0), size=9, environment=sky, backend=backend)
        np.testing.assert_allclose(image[4, 4, :3], 1 + index, rtol=0.02)

    assert_flat(step, backend, 4, count, kib=1024, blocks=2000)  # 32 frames are kept.


def test_many_environments(apart, backend, full_size):
    apart(many_environments, backend, 60 if full_size else 8)


def many_shaders(count, most_programs):
    from pbrpy.backends.gl.runtime import context

    context.MAX_PROGRAMS = most_programs

    def step(index):
        if index % 2:
            image = pbrpy.render_glsl(f"void main() {{ gl_FragColor = vec4({index}); }}", 4)
            assert (image == index).all()
        else:
            f = jobs.shader_for(index).eval(UP, UP, UP)
            np.testing.assert_allclose(f, (0, 0, 1 / (index + 4)), rtol=1e-5)
        if index % 50 == 0:
            light = pbrpy.DirectionalLight(UP, 1.0)
            image = pbrpy.render(jobs.shader_for(index), size=9, lights=[light])
            np.testing.assert_allclose(image[4, 4, 2], 1 / (index + 4), rtol=0.02)

    if most_programs < 128:  # Too short a run to fill all the caches of texts.
        assert_flat(step, "gl", 70, count, kib=100 * count, blocks=200 * count)
    else:
        assert_flat(step, "gl", 600, count, kib=16_384, blocks=5000)


def test_many_shaders(apart, full_size):
    sizes = (1000, 128) if full_size else (36, 4)
    apart(many_shaders, *sizes, MESA_SHADER_CACHE_DISABLE="true")
