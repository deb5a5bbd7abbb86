"""Compiles the extensions: the kernels once per instruction set and precision, in parallel."""

import json
import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from setuptools import Extension
from setuptools.command.build_ext import build_ext

from buildtools import generate

GENERATED = Path("build/generated")
WITH_GL = os.environ.get("PBRPY_GL") != "0"

_CORE_NEEDS = (
    "pbrpy needs GCC or Clang, and the headers of Python and SLEEF "
    "(Debian and Ubuntu: apt install build-essential python3-dev libsleef-dev)."
)
_GL_NEEDS = (
    "The GL backend needs the headers of Python, libepoxy and EGL (Debian and Ubuntu: apt install "
    "python3-dev libepoxy-dev). To build the CPU backend alone, set PBRPY_GL=0."
)

# Best first; the last runs on every processor of its architecture.
X86_SETS = {
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma"],
    "avx2": ["-mavx2", "-mfma"],
    "baseline": [],
}
INSTRUCTION_SETS = X86_SETS if "x86_64" in sysconfig.get_platform() else {"baseline": []}

# See scripts/test-sanitized. -O0 runs six times slower, and -O2 is hardly faster.
SANITIZERS = os.environ.get("PBRPY_SANITIZE")
SANITIZE = []
if SANITIZERS:
    SANITIZE = [f"-fsanitize={SANITIZERS}", "-fno-sanitize-recover=all", "-DPBR_SANITIZED"]
    SANITIZE += ["-g1", "-O1", "-fno-wrapv", "-fno-sanitize-address-use-after-scope"]
    _KEPT = {"baseline", *os.environ.get("PBRPY_SANITIZE_ISA", "").split(",")}
    INSTRUCTION_SETS = {name: flags for name, flags in INSTRUCTION_SETS.items() if name in _KEPT}

FLAGS = [
    *("-std=c11", "-O3", "-g0", "-Wall", "-Wextra", "-fvisibility=hidden", "-pthread"),
    *("-D_GNU_SOURCE", "-DPy_LIMITED_API=0x030B0000", "-Icsrc", "-Ishaders", f"-I{GENERATED}"),
    *("-isystem", np.get_include(), "-isystem", sysconfig.get_path("include")),
    *(["-Werror"] if os.environ.get("PBRPY_WERROR") == "1" else []),
]
# Every model's functions take the same arguments, whether or not they read them. A layer that its
# option turns off is left unset, and is copied with its struct but never read.
KERNEL_FLAGS = [
    *("-Icsrc/cpu/kernels", "-Wno-unused-parameter", "-Wno-uninitialized"),
    *("-ffp-contract=fast", "-fno-math-errno", "-fno-trapping-math"),
]
TUNING = {
    # Interleave independent operations, and take large structs apart rather than copy them.
    "gcc": [
        *("-fschedule-insns", "-fsched-pressure"),
        *("--param=sra-max-scalarization-size-Ospeed=16384", "--param=sra-max-propagations=1000"),
    ],
    # Its `flatten` inlines one level of calls, not all of them.
    "clang": ["-mllvm", "-inlinehint-threshold=1000000"],
}
# A model's loops are straight-line vector code, which GCC's higher levels only compile more slowly.
# The second flag fuses multiplications with additions.
MODEL_TUNING = {"gcc": ["-O1", "-fexpensive-optimizations"], "clang": []}
# The shaders write plain literals, which take the precision of the lanes.
FLOAT_LITERALS = {
    "gcc": ["-fsingle-precision-constant"],
    "clang": ["-Xclang", "-cl-single-precision-constant"],
}


class Unit(NamedTuple):
    name: str
    source: str
    flags: list[str]


def kernel_units(compiler: str, instruction_sets: dict[str, list[str]]) -> list[Unit]:
    units = []
    for isa, isa_flags in instruction_sets.items():
        for precision in generate.PRECISIONS:
            single = precision == "f32"
            flags = [*KERNEL_FLAGS, *TUNING[compiler], *isa_flags]
            flags += [f"-DPBR_DOUBLE={int(not single)}"]
            flags += FLOAT_LITERALS[compiler] if single else []
            if (compiler, isa, single) == ("gcc", "baseline", False):
                # GCC 12 crashes for SSE2's doubles if a mask is made far from its comparison.
                flags.append("-fno-tree-sink")
            kinds = [
                (name, "model", [f'-DMODEL="model_{name}.h"', *MODEL_TUNING[compiler]])
                for name in generate.MODELS
            ]
            kinds += [
                (n, n, []) for n, (_, made) in generate.KERNEL_FILES.items() if precision in made
            ]
            for name, interior in generate.INTERIORS.items() if single else ():
                files = [f'-DMODEL="model_{name}.h"', f'-DINTERIOR="models/interior/{interior}.h"']
                kinds.append((f"scatter_{name}", "scatter", [*files, *MODEL_TUNING[compiler]]))
            for name, file, extra in kinds:
                symbol = f"{name}_{isa}_{precision}"
                source = f"csrc/cpu/kernels/{file}.c"
                units.append(Unit(symbol, source, [*flags, *extra, f"-DKERNELS={symbol}"]))
    return units


def plain_units(sources: list[str]) -> list[Unit]:
    return [Unit("_".join(Path(source).with_suffix("").parts), source, []) for source in sources]


def extensions() -> list[Extension]:
    binding = sorted(map(str, Path("csrc/python").glob("*.c")))
    gl_binding = [source for source in binding if Path(source).name.startswith("gl_")]
    core = [*map(str, Path("csrc/cpu").glob("*.c")), *sorted(set(binding) - set(gl_binding))]
    gl = [*map(str, Path("csrc/gl").glob("*.c")), *gl_binding]
    cpu_half = Extension("pbrpy._core", sorted(core), libraries=["sleef", "m"], py_limited_api=True)
    gl_half = Extension("pbrpy._gl", sorted(gl), libraries=["epoxy", "dl"], py_limited_api=True)
    # GL first, so that a missing header stops the build before the kernels take their minutes.
    return [gl_half, cpu_half] if WITH_GL else [cpu_half]


class BuildExtensions(build_ext):
    def run(self) -> None:
        # An editable install would otherwise discard its objects, which later builds can reuse.
        self.build_temp = str(Path("build/objects", Path(sys.prefix).name))
        if not WITH_GL:
            # An earlier build's would otherwise be installed.
            package = Path(self.get_ext_fullpath("pbrpy._core")).parent
            (package / "_gl.abi3.so").unlink(missing_ok=True)
        super().run()

    def build_extension(self, ext: Extension) -> None:
        units = plain_units([str(source) for source in ext.sources])
        if ext.name == "pbrpy._core":
            generated = generate.write_sources(GENERATED, list(INSTRUCTION_SETS))
            version = subprocess.check_output([self._command[0], "--version"], text=True)
            family = "clang" if "clang" in version else "gcc"
            units += plain_units([str(path) for path in generated])
            units += kernel_units(family, INSTRUCTION_SETS)
            self._describe_for_clang_tools()
        try:
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                objects = list(pool.map(self._compile, units))
        except subprocess.CalledProcessError:
            needs = _GL_NEEDS if ext.name == "pbrpy._gl" else _CORE_NEEDS
            raise SystemExit(f"error: {ext.name} did not compile. {needs}") from None
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(ext.name),
            libraries=ext.libraries,
            extra_postargs=["-pthread", *SANITIZE],
        )

    @property
    def _command(self) -> list[str]:
        return list(self.compiler.compiler_so)  # type: ignore[attr-defined]

    def _compile(self, unit: Unit) -> str:
        """Skips a unit whose command and included files are unchanged."""
        target = Path(self.build_temp, unit.name + ".o")
        included, record = target.with_suffix(".d"), target.with_suffix(".json")
        command = [*self._command, *FLAGS, *unit.flags, *SANITIZE, "-MMD", "-c", unit.source]
        command += ["-o", str(target)]
        if target.exists() and record.exists() and json.loads(record.read_text()) == command:
            inputs = [Path(word) for word in included.read_text().split()[1:] if word != "\\"]
            built = target.stat().st_mtime
            if all(path.exists() and path.stat().st_mtime < built for path in inputs):
                return str(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        record.unlink(missing_ok=True)
        subprocess.run(command, check=True)
        record.write_text(json.dumps(command))
        return str(target)

    def _describe_for_clang_tools(self) -> None:
        units = plain_units([str(source) for ext in self.extensions for source in ext.sources])
        name = "avx2" if "avx2" in INSTRUCTION_SETS else "baseline"
        kernels = kernel_units("clang", {name: INSTRUCTION_SETS[name]})
        units += [unit for unit in kernels if unit.name.endswith("f32")]
        entries = [
            {
                "directory": str(Path.cwd()),
                "file": unit.source,
                "arguments": ["clang", *FLAGS, *unit.flags, "-c", unit.source],
            }
            for unit in units
        ]
        Path("build/compile_commands.json").write_text(json.dumps(entries, indent=1))
