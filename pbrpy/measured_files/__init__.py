"""Files of measured reflectance, read into the table that shaders/models/measured.h looks up."""

from pathlib import Path

from pbrpy._base.files import read_within, reading
from pbrpy.measured_files import merl, rgl, tensors
from pbrpy.measured_files.measurement import Measurement
from pbrpy.measured_files.optical_constants import Unit, optical_constants

MAX_BYTES = 2**28

__all__ = ["Measurement", "Unit", "optical_constants", "read_measurement"]


def read_measurement(path: Path) -> Measurement:
    """Tells the format from the contents. Whatever is wrong with them is a ValueError."""
    with reading(repr(str(path))):
        data = read_within(path, MAX_BYTES)
        if data.startswith(tensors.SIGNATURE):
            return rgl.read(data)
        if data.startswith(merl.HEADER):
            return merl.read(data)
        raise ValueError(
            "it starts like neither an RGL .bsdf file ('tensor_file') "
            "nor a MERL .binary file (the sizes 90, 90, 180)"
        )
