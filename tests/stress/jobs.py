"""Small calls that between them reach all of the C and every cache.

Each takes a backend and a seed, and returns an array that depends on the seed alone. Its inputs are
made anew on every call.
"""

import numpy as np

import pbrpy

UP = (0.0, 0.0, 1.0)


def upper_directions(seed, count=20_000):
    return np.random.default_rng(seed).random((count, 3), np.float32)


def noise(seed, *shape):
    return np.random.default_rng(seed).random((*shape, 3), np.float32)


def model_for(seed):
    return pbrpy.CookTorrance(noise(seed), roughness=0.4)


def lamp():
    return [pbrpy.DirectionalLight((1, 1, 1), 2.0)]


def triangles(seed):
    return pbrpy.Mesh(2 * noise(seed, 60) - 1)


def shader_for(seed):
    return pbrpy.Shader(
        f"vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {{ return N / {seed + 4}.0; }}"
    )


def evaluate(backend, seed):
    v = upper_directions(seed)
    return model_for(seed).eval(UP, v, v[::-1], backend=backend)


def sample(backend, seed):
    v = upper_directions(seed)
    return model_for(seed).sample(UP, v, v[::-1], backend=backend).weight


def albedo(backend, seed):
    return model_for(seed).albedo(np.linspace(0.1, 1, 40, dtype=np.float32), backend=backend)


def shape(backend, seed):
    return pbrpy.preview(model_for(seed), size=96, lights=lamp(), backend=backend)


def texture(backend, seed):
    material = pbrpy.Material(base_color=pbrpy.Texture(noise(seed, 32, 32)))
    return pbrpy.render(material, size=48, lights=lamp(), backend=backend)


def environment(backend, seed):
    sky = pbrpy.Environment(noise(seed, 16, 32))
    return pbrpy.render(model_for(seed), size=32, environment=sky, backend=backend)


def integrated(backend, seed):
    sky = pbrpy.Environment(noise(seed, 16, 32))
    return pbrpy.render(model_for(seed), size=32, environment=sky, samples=16, backend=backend)


def mesh(backend, seed):
    return pbrpy.render(
        model_for(seed), size=96, shape=triangles(seed), lights=lamp(), backend=backend
    )


def layered_mesh(backend, seed):
    veil = pbrpy.Material(opacity=0.5)
    return pbrpy.render(veil, size=96, shape=triangles(seed), lights=lamp(), backend=backend)


def traced(backend, seed):
    veil = pbrpy.Material(opacity=0.5, emissive=0.1, transmission=0.5, thickness=1.0)
    return pbrpy.render(veil, size=96, shape=triangles(seed), lights=lamp(), bounces=2, samples=8)


def terms(backend, seed):
    return pbrpy.terms.d_ggx(upper_directions(seed), np.float32(0.3))


def display(backend, seed):
    return pbrpy.to_display(np.random.default_rng(seed).random((256, 256, 4), np.float32))


def function(backend, seed):
    model = pbrpy.Function(lambda n, v, l: l / (seed + 4))
    return pbrpy.render(model, size=40, shape=triangles(seed), lights=lamp())


def shader(backend, seed):
    v = upper_directions(seed)
    return shader_for(seed).eval(UP, v, v[::-1])


def shader_albedo(backend, seed):
    return shader_for(seed).albedo(np.float32([0.5, 1.0]))


def whole_shader(backend, seed):
    return pbrpy.render_glsl(f"void main() {{ gl_FragColor = gl_FragCoord + {seed}.0; }}", 32)


_ON_BOTH = [evaluate, sample, albedo, shape, texture, environment, integrated, mesh, layered_mesh]
JOBS = {
    "cpu": [*_ON_BOTH, terms, display, function, traced],
    "gl": [*_ON_BOTH, shader, shader_albedo, whole_shader],
}


def calls(backends, seeds):
    return [(job, backend, seed) for backend in backends for job in JOBS[backend] for seed in seeds]


def run(call):
    job, backend, seed = call
    return job(backend, seed)


def assert_same(call, result, expected):
    assert np.ptp(expected) > 0, call
    np.testing.assert_array_equal(result, expected, err_msg=str(call))


def forget():
    """Empties the caches, so that what is computed next owes nothing to what came before."""
    for cache in list(pbrpy._base.cache._CACHES):
        cache.clear()


def shrink_caches():
    """Makes most calls evict what another call is using."""
    from pbrpy.backends.gl.runtime import context
    from pbrpy.environments.prepared import cache as environments
    from pbrpy.textures import prepared as textures

    environments.max_bytes = textures.max_bytes = 1
    context.MAX_TABLES = 2
