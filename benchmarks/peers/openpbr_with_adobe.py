"""Adobe's C++ implementation of OpenPBR, on every core.

PBRPY_BENCH_ADOBE names a checkout of github.com/adobe/openpbr-bsdf.
"""

import ctypes
import math
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

import pbrpy

from ..cases import Call

_WIDTHS = {
    name: np.size(value)
    for name, value in pbrpy.OpenPBR().parameters.items()
    if isinstance(value, float | np.ndarray)
}
_SOURCE = """
#include <glm/glm.hpp>
#include "openpbr.h"

extern "C" void run(long count, int samples, const float *rows, long stride, const vec3 *v,
                    const vec3 *operand, vec3 *out) {
#pragma omp parallel for
    for (long i = 0; i < count; i++) {
        const float *row = rows + i * stride;
        OpenPBR_ResolvedInputs inputs = openpbr_make_default_resolved_inputs();
        READ_INPUTS
        OpenPBR_PreparedBsdf bsdf = openpbr_prepare(
            inputs, vec3(1), OpenPBR_BaseRgbWavelengths_nm, OpenPBR_VacuumIor, v[i]);
        OpenPBR_DiffuseSpecular f;
        if (samples) {
            vec3 l;
            float pdf;
            OpenPBR_BsdfLobeType lobe;
            openpbr_sample(bsdf, operand[i], l, f, pdf, lobe);
        } else {
            f = openpbr_eval(bsdf, operand[i]);
        }
        out[i] = openpbr_get_sum_of_diffuse_specular(f);
    }
}
"""


@cache
def _library() -> ctypes.CDLL:
    reads = (
        f"inputs.{name} = {'*(const vec3 *)row' if width > 1 else '*row'}; row += {width};"
        for name, width in _WIDTHS.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "adobe.so"))
        flags = ["-std=c++17", "-O3", "-march=native", "-fno-math-errno", "-fopenmp", "-fPIC"]
        flags += ["-fno-semantic-interposition", "-I", os.environ["PBRPY_BENCH_ADOBE"]]
        subprocess.run(
            ["c++", *flags, "-shared", "-o", path, "-x", "c++", "-"],
            input=_SOURCE.replace("READ_INPUTS", "\n".join(reads)).encode(),
            check=True,
        )
        return ctypes.CDLL(path)


def timed(model: pbrpy.Model, method: str, v: np.ndarray, operand: np.ndarray) -> Call:
    materials = math.prod(model.shape)
    columns = [
        np.broadcast_to(np.reshape(getattr(model, name), (-1, width)), (materials, width))
        for name, width in _WIDTHS.items()
    ]
    rows, out = np.hstack(columns, dtype=np.float32), np.empty_like(v)
    stride = ctypes.c_long(rows.shape[1] if model.shape else 0)
    count, samples, run = ctypes.c_long(len(v)), method == "sample", _library().run
    return lambda: run(count, samples, rows.ctypes, stride, v.ctypes, operand.ctypes, out.ctypes)
