"""Runs a compiler in a process of its own, because each of them can crash or hang on bad input."""

import importlib.util
import json
import os
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from pbrpy._base.errors import CompileError
from pbrpy._base.extras import missing

TIME_LIMIT = 120

# EGL waits for ever on a display whose server does not answer.
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")


def package_folder(package: str, extra: str) -> Path:
    """Without importing it."""
    spec = importlib.util.find_spec(package)
    if not spec or not spec.origin:
        raise missing(package, extra)
    return Path(spec.origin).parent


def _run(compiler: str, script: str, request: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _DISPLAYS}
    try:
        process = subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("workers") / script],
            input=request,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIME_LIMIT,
            env=environment | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CompileError(f"{compiler} did not finish in {TIME_LIMIT} seconds") from None
    if process.returncode:
        said = "\n".join(process.stderr.strip().splitlines()[-6:])
        raise CompileError(f"{compiler} crashed, with exit status {process.returncode}\n{said}")
    return process.stdout.splitlines()[-1]


_remembered = lru_cache(maxsize=64)(_run)


def ask(compiler: str, script: str, *, reads_files: bool = False, **request: object) -> Any:
    """The reply of a script in workers/. It is remembered, unless files may change it."""
    return json.loads((_run if reads_files else _remembered)(compiler, script, json.dumps(request)))
