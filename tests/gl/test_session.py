"""Whatever the machine or the process is like, a call works or raises GLError."""

import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pbrpy import gl
from pbrpy._base.errors import ContextLostError, DeviceResetError
from pbrpy.backends.gl.runtime.session import with_context

# Another library's view of EGL, which reaches the very display that pbrpy uses.
FOREIGN_EGL = """
from ctypes import *
egl = CDLL("libEGL.so.1")
for name in ("eglGetProcAddress", "eglCreateContext", "eglGetCurrentContext"):
    getattr(egl, name).restype = c_void_p

def foreign_display(attributes):
    query = CFUNCTYPE(c_uint, c_int, c_void_p, c_void_p)(
        egl.eglGetProcAddress(b"eglQueryDevicesEXT"))
    get = CFUNCTYPE(c_void_p, c_uint, c_void_p, c_void_p)(
        egl.eglGetProcAddress(b"eglGetPlatformDisplayEXT"))
    devices, count = (c_void_p * 64)(), c_int()
    assert query(64, devices, byref(count))
    return c_void_p(get(0x313F, devices[count.value - 1], attributes))

def foreign_context(display):
    assert egl.eglInitialize(display, None, None) and egl.eglBindAPI(0x30A2)
    return c_void_p(egl.eglCreateContext(display, None, None, None))

EMPTY_LIST = (c_int * 1)(0x3038)
"""


def test_import_loads_no_gl_library(run_script):
    maps = run_script("print(open('/proc/self/maps').read())")
    assert "numpy" in maps
    for library in ("_gl.abi3", "libepoxy", "libEGL"):
        assert library not in maps


@pytest.mark.parametrize(
    "broken",
    [["libEGL.so.1"], ["libOpenGL.so.0", "libGL.so.1"], ["libepoxy.so.0"]],
    ids=lambda names: names[0],
)
def test_missing_library(run_script, tmp_path, broken):
    for name in broken:
        (tmp_path / name).touch()
    output = run_script(
        "attempt(); attempt(); assert not gl.hardware_available()", LD_LIBRARY_PATH=tmp_path
    )
    assert output.count("GLError") == 2
    assert broken[0] in output
    assert "apt install" in output


@pytest.mark.parametrize("broken", ["libOpenGL.so.0", "libGL.so.1"])
def test_either_gl_library_is_enough(run_script, tmp_path, broken):
    (tmp_path / broken).touch()
    assert run_script("attempt()", LD_LIBRARY_PATH=tmp_path) == "drew\n"


def test_missing_extension(run_script):
    output = run_script("sys.modules['pbrpy._gl'] = None; attempt()")
    assert "GLError" in output
    assert "pbrpy._gl" in output


def test_missing_driver(run_script, tmp_path):
    output = run_script(
        "assert not gl.hardware_available(); attempt()",
        __EGL_VENDOR_LIBRARY_FILENAMES=tmp_path / "none.json",
    )
    assert "no driver" in output
    assert "apt install" in output


def test_old_driver(run_script):
    output = run_script("attempt()", MESA_GL_VERSION_OVERRIDE="3.1", PBRPY_DEVICE="llvmpipe")
    assert "GLError" in output
    assert "EGL device" in output
    assert "OpenGL 3.3" in output


@pytest.mark.parametrize("listening", [False, True], ids=["stale", "silent"])
def test_display_is_ignored(run_script, listening):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        display = f"127.0.0.1:{server.getsockname()[1] - 6000}"
        assert run_script("attempt()", DISPLAY=display) == "drew\n"


def test_looking_for_hardware_starts_no_software_renderer(run_script):
    output = run_script(
        """
        from pathlib import Path
        def renderer_threads():
            names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
            return sum("llvmpipe" in name for name in names)
        print(gl.hardware_available(), renderer_threads())
        check()
        print(renderer_threads())
        """,
        PBRPY_DEVICE="llvmpipe",
        LP_NUM_THREADS=2,
    )
    assert output.split()[:2] == ["False", "0"]
    assert int(output.split()[2]) > 0


def test_fork_before_use(run_script):
    output = run_script("""
        def child():
            assert not gl.hardware_available()
            attempt()
        in_child(child)
        attempt()
    """)
    assert output == "drew\ndrew\n"


def test_fork_after_finding_no_hardware(run_script):
    output = run_script("print(gl.hardware_available(), flush=True); in_child(attempt)")
    assert output == "False\ndrew\n" or output.startswith("True\nGLError")


def test_fork_after_use(run_script):
    child, parent = run_script("""
        def child():
            assert not gl.hardware_available()
            attempt()
        check()
        in_child(child)
        attempt()
    """).splitlines()
    assert child.startswith("GLError")
    assert "spawn" in child
    assert parent == "drew"


def test_fork_while_another_thread_draws(run_script):
    output = run_script("""
        check()
        done = threading.Event()
        def work():
            while not done.is_set():
                check(size=1024)
        thread = threading.Thread(target=work)
        thread.start()
        for _ in range(5):
            in_child(attempt)
        done.set()
        thread.join()
    """)
    assert output.count("spawn") == 5


def test_threads_do_not_mix_their_draws():
    source = "#version 330 core\nuniform float x; out vec4 o; void main() { o = vec4(x); }"

    def fill(value):
        out = np.empty((16, 16, 4), np.float32)
        gl.draw(source, [out], uniforms={"x": value})
        return np.unique(out).tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fill, range(400))) == [[value] for value in range(400)]


def test_context_outlives_the_thread_that_opened_it(run_script):
    output = run_script("""
        thread = threading.Thread(target=attempt)
        thread.start()
        thread.join()
        attempt()
    """)
    assert output == "drew\ndrew\n"


@pytest.mark.parametrize("first", ["check()", "pass"], ids=["pbrpy", "moderngl"])
def test_moderngl_keeps_its_context(run_script, first):
    output = run_script(f"""
        import moderngl
        {first}
        context = moderngl.create_standalone_context(backend="egl")
        target = context.simple_framebuffer((1, 1))
        gl.devices()
        attempt()
        target.clear(1.0, 0.0, 1.0)
        print(list(target.read()))
        context.release()
        attempt()
    """)
    assert output == "drew\n[255, 0, 255]\ndrew\n"


def test_context_is_rebuilt_after_a_foreign_terminate(run_script):
    script = """
check()
before = gl.object_counts()["programs"]
gl.active_uniforms(FILL + " ")
assert egl.eglTerminate(foreign_display(EMPTY_LIST))
check(2.0)
print(gl.object_counts()["programs"] - before)
"""
    assert run_script(FOREIGN_EGL + script, PBRPY_DEVICE="llvmpipe") == "0\n"


@pytest.mark.parametrize(("error", "starts"), [(DeviceResetError, 1), (ContextLostError, 2)])
def test_a_call_never_goes_on_in_a_new_context(error, starts):
    """tests/drivers resets a real driver."""
    seen = []

    def step(context):
        assert context is seen[-1]
        raise error

    def picture(context):
        seen.append(context)
        with_context(step)

    with pytest.raises(error):
        with_context(picture)
    assert len(set(seen)) == len(seen) == starts
    assert with_context(lambda context: context) is not seen[0]


def test_foreign_context_with_a_recycled_handle_is_left_alone(run_script):
    script = """
for round in range(4):
    check(round)
    display = foreign_display(EMPTY_LIST)
    assert egl.eglTerminate(display)
    theirs = [foreign_context(display) for _ in range(4)]
    check(round + 0.5)
    assert all(egl.eglDestroyContext(display, context) for context in theirs)
print(egl.eglGetCurrentContext())
"""
    assert run_script(FOREIGN_EGL + script, PBRPY_DEVICE="llvmpipe") == "None\n"


def test_first_use_with_a_terminated_display_current(run_script):
    script = """
display = foreign_display(None)
assert egl.eglMakeCurrent(display, None, None, foreign_context(display))
assert egl.eglTerminate(display)
attempt()
thread = threading.Thread(target=attempt)
thread.start()
thread.join()
"""
    assert run_script(FOREIGN_EGL + script) == "drew\ndrew\n"


@pytest.mark.parametrize("delay", [0.0, 0.02, 0.15, 0.25])
def test_exit_while_a_daemon_thread_draws(run_script, delay):
    output = run_script(f"""
        import time
        def work():
            while True:
                check(size=1024)
        threading.Thread(target=work, daemon=True).start()
        time.sleep({delay})
        print("leaving")
    """)
    assert output == "leaving\n"


def test_exit_handlers_can_still_draw(run_script):
    output = run_script("""
        import atexit
        from pbrpy.backends.gl.runtime import session
        atexit.register(attempt)
        atexit.register(session._session.before_exit)
    """)
    assert output == "drew\n"


@pytest.mark.unsanitized
def test_out_of_memory(run_script):
    output = run_script(
        """
        import resource
        check()
        out = np.empty((8192, 8192, 4), np.float32)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (256 << 20), resource.RLIM_INFINITY))
        try:
            gl.draw(FILL, [out])
        except gl.GLError as error:
            print(error)
        attempt()
        """,
        PBRPY_DEVICE="llvmpipe",
    )
    assert "out of memory" in output
    assert output.endswith("drew\n")
