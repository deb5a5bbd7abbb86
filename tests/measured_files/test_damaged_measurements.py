"""Files that are damaged, or of a kind that is not supported."""

import os
import struct

import numpy as np
import pytest

import pbrpy
from tests.oracle import measured as oracle

FIELDS = oracle.random_rgl(np.random.default_rng(0))
GOOD = oracle.tensor_file(FIELDS)


def changed(**changes):
    return oracle.tensor_file({k: a for k, a in (FIELDS | changes).items() if a is not None})


def ones(*shape):
    return np.ones(shape, np.float32)


def merl_with(value):
    stored = np.ones((3, 90, 90, 180))
    stored[1, 2, 3, 4] = value
    return oracle.merl_file(stored)


CASES = {
    "neither an RGL": lambda: b"",
    "nor a MERL": lambda: struct.pack("<3i", 90, 90, 360),
    "has 34,992,012 bytes, and this has 20": lambda: oracle.merl_file([1.0]),
    r"f\[1, 2, 3, 4\] is nan": lambda: merl_with(np.nan),
    r"f\[1, 2, 3, 4\] is 7.6.*e\+296": lambda: merl_with(1e300),
    "inside its header": lambda: GOOD[:40],
    "'jacobian' runs past its end": lambda: GOOD[:-1],
    "version 2.0": lambda: GOOD[:12] + b"\2" + GOOD[13:],
    "fields; the limit is 256": lambda: GOOD[:14] + b"\xff" * 4 + GOOD[18:],
    "'sigma' appears twice": lambda: GOOD.replace(b"phi_i", b"sigma"),
    "no field 'vndf'": lambda: changed(vndf=None),
    "'phi_i' must increase": lambda: changed(phi_i=ones(17)),
    "'ndf' varies with azimuth": lambda: changed(ndf=np.float32([[1, 1], [1, 2]])),
    "no field 'wavelengths'": lambda: changed(rgb=None, spectra=ones(1, 4, 9, 6, 6)),
    "in nanometres": lambda: changed(rgb=None, spectra=ones(1), wavelengths=np.float32([0.4, 0.7])),
    r"'rgb' has shape \(1, 3, 3, 6, 6\)": lambda: changed(rgb=ones(1, 3, 3, 6, 6)),
    "'vndf' has shape .* 2 or more": lambda: changed(vndf=ones(1, 4, 1, 8)),
    "holds float64": lambda: changed(ndf=np.ones((2, 4))),
    "must increase": lambda: changed(theta_i=ones(4)),
    "angles; the limit is 128": lambda: changed(theta_i=ones(129)),
    "numbers; the limit is": lambda: changed(vndf=ones(1, 4, 1025, 1024)),
    "slice 0 of 'vndf' is zero": lambda: changed(vndf=0 * FIELDS["vndf"]),
    r"sigma\[0, 0\] is 0": lambda: changed(sigma=0 * ones(2, 4)),
    r"rgb\[0, 0, 0, 0, 0\] is inf": lambda: changed(rgb=np.inf * FIELDS["rgb"]),
}


@pytest.mark.parametrize("message", CASES)
def test_the_error_names_the_file_and_the_cause(message, tmp_path):
    (tmp_path / "bad").write_bytes(CASES[message]())
    with pytest.raises(ValueError, match=f"cannot read '.*bad': .*{message}"):
        pbrpy.Measured(tmp_path / "bad")


def test_what_is_not_a_small_regular_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(FileNotFoundError, match="missing"):
        pbrpy.Measured(tmp_path / "missing")
    with pytest.raises(ValueError, match="not a file"):
        pbrpy.Measured(tmp_path / "pipe")
    with pytest.raises(ValueError, match="limit of 256 MiB"):
        pbrpy.Measured(tmp_path / "huge")
