"""backend="auto" beside each backend, in a new process that has compiled nothing."""

import os
import subprocess
import sys
from functools import partial

from ..cases import Call, Peer, SpeedCase

# The first is far below the size at which "auto" takes a GPU, and the second is just above it.
JOBS = {
    "named": "for name in materials.names()[::8]: preview(materials.get(name), backend=backend)",
    "samples": "preview(materials.gold, samples=2400, backend=backend)",
}
NO_SHADER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}


def in_new_process(job: str, backend: str) -> Call:
    source = f"from pbrpy import materials, preview\nbackend = {backend!r}\n{job}"
    command = [sys.executable, "-c", source]
    return partial(subprocess.run, command, env=os.environ | NO_SHADER_CACHE, check=True)


CASES = [
    SpeedCase(
        f"auto {name}",
        partial(str, job),
        partial(in_new_process, backend="auto"),
        [Peer(b, partial(in_new_process, backend=b), None) for b in ("cpu", "gl")],
    )
    for name, job in JOBS.items()
]
