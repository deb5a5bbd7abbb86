"""MERL and RGL files, read and written in float64 NumPy from the formats' definitions.

Directions are unit and about +Z. `v` is what RGL calls the incident direction.
"""

import struct

import numpy as np

_TYPES = {1: "u1", 5: "<u4", 10: "<f4", 11: "<f8"}
MERL_SCALES = np.array([1, 1.15, 1.66]) / 1500


def read_tensors(path):
    with path.open("rb") as file:
        file.seek(14)
        entries = []
        for _ in range(int.from_bytes(file.read(4), "little")):
            name = file.read(int.from_bytes(file.read(2), "little")).decode()
            axes, code, offset = struct.unpack("<HBQ", file.read(11))
            entries.append((name, _TYPES[code], offset, np.frombuffer(file.read(8 * axes), "<i8")))
    return {
        name: np.fromfile(path, dtype, shape.prod(), offset=offset).reshape(shape)
        for name, dtype, offset, shape in entries
    }


def tensor_file(fields):
    codes = {np.dtype(name): code for code, name in _TYPES.items()}
    header, body = b"tensor_file\0\1\0" + struct.pack("<I", len(fields)), b""
    start = len(header) + sum(13 + len(name) + 8 * array.ndim for name, array in fields.items())
    for name, array in fields.items():
        header += struct.pack("<H", len(name)) + name.encode()
        header += struct.pack("<HBQ", array.ndim, codes[array.dtype], start + len(body))
        header += struct.pack(f"<{array.ndim}Q", *array.shape)
        body += array.tobytes()
    return header + body


def random_rgl(rng):
    """Fields with no symmetry, and with axes of different sizes wherever Mitsuba allows them."""

    def noise(*shape):
        return rng.uniform(0.5, 1.0, shape).astype(np.float32)

    return {
        "description": np.frombuffer(b"Noise", np.uint8),
        "phi_i": np.zeros(1, np.float32),
        "theta_i": np.float32([0.1, 0.5, 0.7, 1.4]),
        "ndf": noise(1, 9).repeat(2, 0) * np.linspace(2, 0.1, 9, dtype=np.float32),
        "sigma": noise(1, 11).repeat(2, 0),
        "vndf": noise(1, 4, 7, 10) * noise(1, 4, 1, 1),
        "luminance": noise(1, 4, 6, 6),
        "rgb": noise(1, 4, 3, 6, 6),
        "jacobian": np.ones(1, np.uint8),
    }


def random_anisotropic_rgl(rng, last_azimuth):
    """Stored for azimuths from -pi to this one."""
    fields = random_rgl(rng)
    fields["phi_i"] = np.float32(-np.pi + (last_azimuth + np.pi) * np.array([0, 0.2, 0.7, 1]))
    for name, count in {"ndf": 5, "sigma": 6, "vndf": 4, "luminance": 4, "rgb": 4}.items():
        shape = (count, *fields[name].shape[1:])
        fields[name] = fields[name][:1] * rng.uniform(0.5, 1, shape).astype(np.float32)
    return fields


def _nodes(count):
    return np.linspace(0, 1, count)


def _along(values, at):
    """Interpolates the last axis."""
    weights = [np.interp(at, _nodes(values.shape[-1]), hat) for hat in np.eye(values.shape[-1])]
    return values @ weights


def _cdf(pdf, at):
    nodes = _nodes(len(pdf))
    before = np.append(nodes[nodes < at], at)
    return np.trapezoid(np.interp(before, nodes, pdf), before) / np.trapezoid(pdf, nodes)


def _rgl_value(fields, v, l):
    m = (v + l) / np.linalg.norm(v + l)
    theta_i, theta_m = np.arccos(v[2]), np.arccos(m[2])
    x = np.sqrt(2 * theta_m / np.pi)
    y = (np.arctan2(m[1], m[0]) - np.arctan2(v[1], v[0]) + np.pi) / (2 * np.pi) % 1
    weights = [np.interp(theta_i, fields["theta_i"], hat) for hat in np.eye(len(fields["theta_i"]))]
    slices = fields["vndf"][0]
    pdf = np.tensordot(weights / np.trapezoid(np.trapezoid(slices)), slices, 1)
    sx, sy = _cdf(_along(pdf.T, y), x), _cdf(np.trapezoid(pdf), y)
    value = np.maximum(_along(_along(np.tensordot(weights, fields["rgb"][0], 1), sx), sy), 0)
    if fields["jacobian"][0]:
        sigma = _along(fields["sigma"][0], np.sqrt(2 * theta_i / np.pi))
        value *= _along(fields["ndf"][0], x) / (4 * sigma)
    return value / l[2]


def rgl(fields, v, l):
    fields = {name: array.astype(np.float64) for name, array in fields.items()}
    return np.array([_rgl_value(fields, *pair) for pair in zip(v, l, strict=True)])


def merl_file(stored):
    return struct.pack("<3i", 90, 90, 180) + np.asarray(stored, "<f8").tobytes()


def merl_position(v, l):
    """Along each axis, in cells."""
    h = (v + l) / np.linalg.norm(v + l, axis=-1, keepdims=True)
    down = h[:, 2:] * h - (0, 0, 1)
    down /= np.linalg.norm(down, axis=-1, keepdims=True)
    phi_d = np.arctan2(np.vecdot(l, np.cross(h, down)), np.vecdot(l, down)) % np.pi
    theta_h, theta_d = np.arccos(h[:, 2]), np.arccos(np.vecdot(l, h))
    return np.stack([90 * np.sqrt(2 * theta_h / np.pi), *np.degrees([theta_d, phi_d])], -1)


def merl(stored, v, l):
    i, j, k = merl_position(v, l).astype(int).T
    return np.maximum(stored[:, i, j, k].T, 0) * MERL_SCALES
