"""Kills, Ctrl-C, full disks and rival runs."""

import errno
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.unsanitized

NAMES = [f"m{index}" for index in range(8)]


@pytest.fixture
def run_apart(add, library, out):
    """Run in a new process, after some set-up."""
    add("a.gltf", *NAMES)

    def start(setup, exposure=None):
        source = "import os, pathlib, signal, sys, pbrpy\n"
        # A shell's background job inherits an ignored SIGINT.
        source += "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        source += textwrap.dedent(setup)
        options = {} if exposure is None else {"exposure": exposure}
        source += f"pbrpy.preview_many(*sys.argv[1:], size=16, **{options})"
        # Under a limit on file sizes, Python would leave truncated bytecode files behind.
        command = [sys.executable, "-B", "-c", source, library, out]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    return start


def signal_at_rename(number, count, after):
    return f"""
        replace, calls = pathlib.Path.replace, []
        def hooked(*arguments):
            calls.append(arguments)
            if len(calls) != {count} or {after}:
                replace(*arguments)
            if len(calls) == {count}:
                os.kill(os.getpid(), {int(number)})
        pathlib.Path.replace = hooked
    """.rstrip(" ")


# The ninth rename is the manifest's.
@pytest.mark.parametrize(
    ("number", "count", "after", "done"),
    [
        (signal.SIGKILL, 1, False, 0),
        (signal.SIGKILL, 3, True, 3),
        (signal.SIGKILL, 9, False, 8),
        (signal.SIGKILL, 9, True, 8),
        (signal.SIGINT, 3, True, 3),
    ],
)
def test_a_run_goes_on_from_where_it_was_stopped(run_apart, run, out, number, count, after, done):
    assert run_apart(signal_at_rename(number, count, after)).returncode == -number
    report = run()
    assert (len(report.unchanged), len(report.rendered)) == (done, 8 - done)
    assert sorted(path.name for path in out.iterdir()) == [
        *(f"{name}.png" for name in NAMES),
        "manifest.json",
    ]


def test_two_kills_while_replacing_leave_every_file_known(run_apart, run):
    run()
    for exposure, count in (1, 4), (2, 2):
        run_apart(signal_at_rename(signal.SIGKILL, count, False), exposure)
    report = run(exposure=2)
    assert (len(report.unchanged), len(report.rendered)) == (1, 7)


def test_a_full_disk_ends_the_run_and_loses_nothing(run_apart, run, out):
    # A picture fits in this size, and the journal outgrows it in the middle of a line.
    result = run_apart("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))\n")
    assert os.strerror(errno.EFBIG) in result.stderr
    written = len(list(out.glob("*.png")))
    assert 0 < written < 8
    report = run()
    assert (len(report.unchanged), len(report.rendered)) == (written, 8 - written)


def test_a_read_only_folder_is_refused_at_once(add, run, out, monkeypatch):
    add("a.gltf", "a")
    real_open = os.open

    # Permissions would not stop root.
    def read_only(path, *arguments):
        if str(path).startswith(str(out)):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)
        return real_open(path, *arguments)

    monkeypatch.setattr(os, "open", read_only)
    with pytest.raises(OSError, match=r"cannot write previews \(Read-only.*out'"):
        run()


def test_a_second_run_on_a_folder_in_use_is_refused(add, run):
    add("a.gltf", "a")

    class Rival(ThreadPoolExecutor):
        def submit(self, *arguments):
            with pytest.raises(BlockingIOError, match="another run"):
                run()
            return super().submit(*arguments)

    with Rival() as executor:
        assert len(run(executor=executor).rendered) == 1
    assert len(run().unchanged) == 1
