"""Runs code on the drivers of real cards, over shims that accept their work and compute nothing."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

WITH_DRIVER = Path(__file__).parents[2] / "scripts/with-driver"

PRELUDE = """
import os
import numpy as np
import pbrpy
from pbrpy import gl
from pbrpy.backends.gl.runtime import queue, self_test
"""
# A shim would fail it.
WITHOUT_SELF_TEST = "self_test.check = lambda context: None\n"
# r600's shim lacks the ioctl that polls a fence, so only a wait without a limit ever ends.
WITHOUT_POLLING = "queue._WAIT_NANOSECONDS = 2**64 - 1\n"


@pytest.fixture
def run_on():
    """Run code in a new interpreter on a driver, and return its lines. A missing driver fails."""

    def run(driver, code, *, self_test=False, **environment):
        source = PRELUDE + ("" if self_test else WITHOUT_SELF_TEST)
        source += (WITHOUT_POLLING if driver == "r600" else "") + textwrap.dedent(code)
        result = subprocess.run(
            [WITH_DRIVER, driver, sys.executable, "-c", source],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, result.stderr[-4000:]
        return result.stdout.splitlines()

    return run
