"""Cycles on the CPU, in a process of its own. The scene is built before the clock starts."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import OpenImageIO

from ..suites.tracing import BOUNCES, ETA, PEER_SAMPLES, SIZE, Draw, K, Subject


def prepare(subject: Subject) -> Draw:
    folder = tempfile.TemporaryDirectory()
    meshes, camera = subject.meshes(), subject.camera
    arrays = [array for mesh in meshes for array in mesh[:3]]
    np.savez(Path(folder.name, "scene.npz"), *arrays, sky=subject.sky)
    names = "base_color", "metallic", "roughness"
    description = {
        "kind": subject.kind,
        "materials": [{n: np.asarray(getattr(m[3], n, 0)).tolist() for n in names} for m in meshes],
        "camera": [camera.position, camera.target, camera.fov],
        **{"size": SIZE, "bounces": BOUNCES, "samples": PEER_SAMPLES, "eta": ETA, "k": K},
    }
    Path(folder.name, "scene.json").write_text(json.dumps(description))
    script = Path(__file__).with_name("cycles_server.py")
    server = subprocess.Popen(
        [os.environ["PBRPY_BLENDER_PYTHON"], "-I", script, folder.name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def draw(seed: int) -> np.ndarray:
        print(seed, file=server.stdin, flush=True)
        if not any(line == "rendered\n" for line in server.stdout):
            raise RuntimeError("Blender stopped")
        return OpenImageIO.ImageBuf(f"{folder.name}/{seed}.exr").get_pixels()[..., :3]

    return draw
