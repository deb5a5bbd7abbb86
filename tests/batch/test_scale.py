"""Executors, clusters and memory."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.textures import prepared


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.png")}


def test_processes_write_what_threads_do(add, run, out, tmp_path):
    add("a.gltf", *"abcde")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert len(run(executor=executor).rendered) == 5
    run(output_dir=tmp_path / "threads")
    assert contents(out) == contents(tmp_path / "threads")


def test_work_in_flight_is_bounded(add, run, out):
    add("a.gltf", *map(str, range(40)))
    ahead = []

    class Watching(ThreadPoolExecutor):
        def submit(self, *arguments):
            ahead.append(len(ahead) + 1 - len(list(out.glob("*.png"))))
            return super().submit(*arguments)

    with Watching(2) as executor:
        run(executor=executor, jobs=2)
    assert (len(ahead), max(ahead)) == (40, 6)


def test_an_executor_that_gives_up_ends_the_run(add, run):
    add("a.gltf", "a")

    class Cancelling(Executor):
        def submit(self, *arguments):
            future = Future()
            future.cancel()
            return future

    with pytest.raises(BrokenExecutor):
        run(executor=Cancelling())


def test_maps_that_are_used_once_leave_the_cache_alone(run, library, rng):
    for index in range(3):
        image = Image.fromarray(rng.integers(0, 256, (32, 32, 3), np.uint8))
        image.save(library / f"set{index}_Color.png")
    prepared.clear()
    assert len(run().rendered) == 3
    assert len(prepared) == 0
    pbrpy.preview(pbrpy.Material(pbrpy.Texture(library / "set0_Color.png")), size=16)
    assert len(prepared) == 1


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_the_number_of_maps(library, out, run_python):
    # Each of these takes 5.6 MB once it is prepared.
    for index in range(100):
        (library / str(index // 25)).mkdir(exist_ok=True)
        Image.new("RGB", (512, 512), (index, 0, 0)).save(
            library / f"{index // 25}/s{index}_col.jpg"
        )
    # Not ru_maxrss, which starts at the parent's peak.
    source = """
        import sys, pbrpy
        for path in sys.argv[1] + "/0", sys.argv[1]:
            assert not pbrpy.preview_many(path, sys.argv[2], size=400, jobs=2).failed
            print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024)
    """
    few, many = map(int, run_python(source, str(library), str(out)).split())
    assert many - few < 90


@pytest.fixture
def quick_dask():
    """Dask would try for half a minute to reach a dead worker."""
    import dask
    import distributed  # noqa: F401  Its defaults would be dropped if it loaded inside the block.

    with dask.config.set({"distributed.comm.timeouts.connect": "5s"}):
        yield


@pytest.mark.unsanitized
def test_a_dask_worker_dies_and_nothing_is_lost(add, run, library, out, tmp_path, quick_dask):
    from distributed import Client, LocalCluster

    add("a.gltf", *map(str, range(250)))
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # The HTTP server would otherwise listen on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path / "dask"),
    )
    with cluster, Client(cluster) as client:
        victim, _ = client.run(os.getpid).values()
        command = [sys.executable, "-m", "pbrpy", "preview", library, "-o", out, "--size", "16"]
        with subprocess.Popen([*command, "--scheduler", cluster.scheduler_address]) as process:
            try:
                deadline = time.monotonic() + 60
                while not (written := len(list(out.glob("*.png")))):
                    assert time.monotonic() < deadline
                    time.sleep(0.01)
                os.kill(victim, signal.SIGKILL)
                assert process.wait(120) == 0
            finally:
                process.kill()
    assert written < 250
    assert len(run(output_dir=tmp_path / "threads").rendered) == 250
    assert contents(out) == contents(tmp_path / "threads")
