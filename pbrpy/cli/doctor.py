"""Report what pbrpy runs on here, and check that both backends work and agree.

The exit status is 1 if GL is unavailable or the backends differ.
"""

import argparse
import platform
import sys

import numpy as np

import pbrpy
from pbrpy.backends.gl.runtime.session import passed_over
from pbrpy.cli.report import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "PBRPY_ISA, PBRPY_THREADS and PBRPY_DEVICE override what pbrpy chooses."


def run(arguments: argparse.Namespace) -> int:
    report("pbrpy", f"{pbrpy.__version__} in {pbrpy.__path__[0]}")
    report("Python", f"{platform.python_version()} ({sys.executable}), NumPy {np.__version__}")
    supported = ", ".join(pbrpy.instruction_sets())
    report("Instruction set", f"{pbrpy.instruction_set()} (this CPU runs {supported})")
    report("Threads", pbrpy.get_threads())

    model = pbrpy.CookTorrance(base_color=(0.9, 0.5, 0.2), metallic=0.5, roughness=0.4)
    try:
        report("EGL devices", "\n".join(map(str, pbrpy.devices())) or "none")
        if failures := passed_over():
            report("Not working", "\n".join(failures))
        report("GL device", f"{pbrpy.current_device()}\n{pbrpy.gl.limits()}")
        report("Agreement", pbrpy.testing.assert_backends_agree(model))
    except pbrpy.GLError as error:
        report("GL", f"unavailable: {error}")
        pbrpy.preview(model, size=16, backend="cpu")
        print('\nThe CPU backend works. Calls with backend="gl" will raise GLError.')
        return 1
    except AssertionError as error:
        report("Agreement", f"failed: {error}")
        print("\nThe backends differ. To rule out this driver, set PBRPY_DEVICE to another device.")
        return 1
    print("\nBoth backends work.")
    return 0
