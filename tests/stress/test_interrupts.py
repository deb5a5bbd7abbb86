"""Ctrl-C ends every long call soon, and leaves the library working.

Times are the process's CPU time, which other work on the machine does not stretch.
"""

import itertools
import os
import random
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

import pbrpy
from tests.stress import jobs
from tests.stress.jobs import UP

HEAD_START = 0.25
PATIENCE = 60 if "PBRPY_SANITIZE" in os.environ else 5
MOST_SAMPLES = 1 << 20


def interrupt(name, call):
    """Repeats `call` until the signal comes, so that a fast machine cannot outrun it."""
    due = time.process_time() + HEAD_START
    stopped = threading.Event()

    def press_ctrl_c():
        while time.process_time() < due:
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGINT)
        while not stopped.wait(0.05):
            if time.process_time() > due + PATIENCE:
                print(f"{name} did not stop", flush=True)
                os._exit(1)

    watcher = threading.Thread(target=press_ctrl_c, daemon=True)
    with suppress(KeyboardInterrupt):
        watcher.start()
        while True:
            call()
    for thread in threading.enumerate():
        if thread.name.startswith("pbrpy") and thread.is_alive():
            thread.join()
    stopped.set()
    watcher.join()
    late = time.process_time() - due
    print(f"{name}: {late:.2f} s", flush=True)
    assert late < PATIENCE, name


def long_calls(backend, folder):
    """Most of these would take from many seconds to hours."""
    model = pbrpy.CookTorrance()
    slow = pbrpy.CookTorrance(distribution="beckmann", fresnel="exact", diffuse="eon")
    v = jobs.upper_directions(0, 1 << 13)
    eyes = np.tile(v, (2, 1))[:, None]
    many = np.broadcast_to(v[:, 2], (1 << 10, len(v)))
    stack = model.replace(roughness=np.linspace(0.1, 1, 60_000))
    on = {"backend": backend}
    sampled = {"environment": "white", "samples": MOST_SAMPLES, **on}
    pbrpy.render(model, size=1, **sampled | {"backend": "cpu"})  # The samples' table is kept.
    lights = [pbrpy.PointLight((0, 1, 3))] * 8192
    for name in "abcd":
        pbrpy.Material().save(Path(folder, f"{name}.json"))

    yield "eval", lambda: slow.eval(UP, eyes, v, **on)
    yield "pdf", lambda: slow.pdf(UP, eyes, v, **on)
    yield "sample", lambda: slow.sample(UP, eyes, v, **on)
    yield "albedo", lambda: model.albedo(many, **on)
    yield "samples", lambda: pbrpy.render(model, **sampled)
    yield "stack", lambda: pbrpy.preview(stack, size=128, **on)
    yield "turntable", lambda: pbrpy.preview(model, size=128, turntable=60_000, **on)
    wall = pbrpy.Mesh([(-9, -9, 0), (9, -9, 0), (0, 9, 0)])
    close = {"shape": wall, "camera": pbrpy.Camera(), "size": 256}
    yield "mesh samples", lambda: pbrpy.render(model, **close, **sampled)
    yield "mesh lights", lambda: pbrpy.render(model, **close, lights=lights, **on)
    yield "paths", lambda: pbrpy.render(model, **close, bounces=2, progress=False, **sampled)
    heap = pbrpy.Mesh(2 * jobs.noise(0, 30_000) - 1)
    veil = pbrpy.Material(opacity=0.5)
    yield "mesh layers", lambda: pbrpy.preview(veil, size=2048, shape=heap, **on)
    yield from cpu_calls(model, v) if backend == "cpu" else glsl_calls(v)

    def preview_many():
        pbrpy.preview_many(folder, Path(folder, "out"), size=4096, **sampled | {"samples": 4096})

    pbrpy.preview(pbrpy.Material(), size=1, **sampled | {"samples": 4096})  # A quick rehearsal.
    yield "preview_many", preview_many


def cpu_calls(model, v):
    seeds = itertools.count()
    eyes = v[:256, None]
    values = model.replace(roughness=0.2).eval(UP, eyes, v[:1024])
    sky = jobs.noise(0, 1024, 2048)
    function = pbrpy.Function(lambda n, v, l: l)

    def prepare_an_environment():
        sky[0, 0] = next(seeds)
        pbrpy.render(model, size=1, environment=pbrpy.Environment(sky))

    def prepare_a_texture():
        sky[0, 0] = 1 / (1 + next(seeds))
        pbrpy.render(pbrpy.Material(base_color=pbrpy.Texture(sky)), size=1024)

    yield "jacobian", lambda: model.jacobian(UP, eyes, v, ["roughness", "base_color"])
    yield "fit", lambda: pbrpy.fit(model, UP, eyes, v[:1024], values, params=["roughness"])
    yield "environment", prepare_an_environment
    yield "texture", prepare_a_texture
    yield "bake.dfg", lambda: pbrpy.bake.dfg(1024)
    yield "bake.prefiltered", lambda: pbrpy.bake.prefiltered("outdoor", 1024, levels=32)
    yield "bake.irradiance", lambda: pbrpy.bake.irradiance("outdoor", 1024)
    yield "checks", lambda: pbrpy.testing.run_checks(pbrpy.Lambert())
    yield "Function", lambda: pbrpy.render(function, environment="white", samples=4096)


def glsl_calls(v):
    shader = jobs.shader_for(0)
    yield "Shader.eval", lambda: shader.eval(UP, v[:, None], v)
    yield "Shader.sample", lambda: shader.sample(UP, v[:, None], v)
    yield "Shader render", lambda: pbrpy.render(shader, environment="white", samples=MOST_SAMPLES)
    yield "diagnose", lambda: pbrpy.testing.diagnose(shader, pbrpy.Lambert())
    loop = "for (int i = 0; i < 200; i++) gl_FragColor = sin(gl_FragColor + gl_FragCoord);"
    source = f"void main() {{ gl_FragColor = vec4(0); {loop} }}"
    yield "render_glsl", lambda: pbrpy.render_glsl(source, 8192)


def interrupt_each(backend, folder):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pbrpy.set_instruction_set("baseline")
    pbrpy.set_threads(2)
    import scipy.optimize  # noqa: F401  An import that is cut short is not pbrpy's to mend.

    probes = [(job, backend, 0) for job in (jobs.evaluate, jobs.environment, jobs.mesh)]
    expected = list(map(jobs.run, probes))
    for name, call in long_calls(backend, folder):
        interrupt(name, call)
        for probe, before in zip(probes, expected, strict=True):
            jobs.assert_same((name, probe), jobs.run(probe), before)


def test_every_long_call_stops(apart, backend, tmp_path):
    apart(interrupt_each, backend, str(tmp_path), LP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="1")


def interrupt_at_random(rounds):
    calls = jobs.calls(["cpu", "gl"], seeds=[0, 1])
    expected = {call: jobs.run(call) for call in calls}
    jobs.shrink_caches()
    rng = random.Random(0)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    interrupted = 0
    for call in rng.choices(calls, k=rounds):
        try:
            signal.setitimer(signal.ITIMER_REAL, 10 ** rng.uniform(-5, -2))
            result = jobs.run(call)
            signal.setitimer(signal.ITIMER_REAL, 0)
            time.sleep(0)  # A signal that was already on its way arrives here.
        except KeyboardInterrupt:
            interrupted += 1
        else:
            jobs.assert_same(call, result, expected[call])
    assert interrupted > rounds / 10

    # On another thread, which would wait for ever for a lock that this one had left held.
    results = []
    thread = threading.Thread(target=lambda: results.extend(map(jobs.run, calls)))
    thread.start()
    thread.join()
    for call, result in zip(calls, results, strict=True):
        jobs.assert_same(call, result, expected[call])


def test_a_call_can_be_interrupted_at_any_moment(apart, full_size):
    apart(interrupt_at_random, 20_000 if full_size else 600)
