"""Turns users' arguments into checked values, or into errors that name them."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.masks import unmasked

FloatArray = NDArray[np.floating[Any]]
Vector = tuple[float, float, float]

MAX_AXES = 32

_Choice = TypeVar("_Choice")

# What other tools call things, where the spelling would suggest nothing or the wrong one.
_SYNONYMS = {"gpu": "gl", "opengl": "gl", "albedo": "base_color", "ue4": "unreal"}


def suggestion(word: object, known: Collection[object]) -> str:
    """A sentence that offers the nearest of `known`, or nothing."""
    import difflib

    names = {str(name).lower(): str(name) for name in known}
    wanted = str(word).lower()
    if _SYNONYMS.get(wanted) in names:
        wanted = _SYNONYMS[wanted]
    near = difflib.get_close_matches(wanted, names, n=1)
    near = near or [name for name in names if wanted in name.split("_")]
    return f" Did you mean {names[near[0]]!r}?" if near else ""


def described(value: object) -> str:
    """A few words for a value of the wrong type, to follow "not" in a message."""
    if isinstance(value, type):
        return f"the class {value.__name__} itself"
    if isinstance(value, str | int | float | None):
        return repr(value)[:80]
    kind = "array" if isinstance(value, np.ndarray) else type(value).__name__
    return f"{'an' if kind[0] in 'aeiouAEIOU' else 'a'} {kind}"


def choice(name: str, value: _Choice, choices: Collection[object]) -> _Choice:
    if (value is None or isinstance(value, str)) and value in choices:
        return value
    listed = ", ".join(map(repr, choices))
    raise ValueError(f"{name} must be one of {listed}, not {value!r}.{suggestion(value, choices)}")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def integer(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")
    return int(value)


def real_array(name: str, value: object) -> NDArray[Any]:
    value = unmasked(name, value)
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} is not a rectangular array of numbers") from None
    if array.dtype.kind not in "fiub":
        found = repr(value) if array.ndim == 0 else f"an array of {array.dtype}"
        raise TypeError(f"{name} must be a number or an array of numbers, not {found}")
    return array


def bounded_array(name: str, value: object, low: float, high: float) -> FloatArray:
    """A read-only copy, float32 if the value was, otherwise float64."""
    given = real_array(name, value)
    dtype = np.float32 if given.dtype.char == "f" else np.float64
    array: FloatArray = np.array(given, dtype, order="C")
    if not is_within(array, low, high):
        at = np.unravel_index(np.argmin((array >= low) & (array <= high)), array.shape)
        where = f" at index {list(map(int, at))}" if at else ""
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {array[at]}{where}")
    array.flags.writeable = False
    return array


def is_within(array: Any, low: float, high: float) -> bool:
    """For an array or a tensor of floats. A NaN fails every comparison."""
    is_numpy = isinstance(array, np.ndarray)
    if is_numpy and array.size <= 4:
        return all(low <= x <= high for x in array.ravel().tolist())
    if array.itemsize == 4:
        low, high = np.array([low, high], np.float32).tolist()
    if is_numpy and low == 0:
        # One pass: read as unsigned integers, negative floats are greater than all others.
        greatest = array.view(f"u{array.itemsize}").max().view(array.dtype)
        if not np.signbit(greatest):
            return float(greatest) <= high
    return low <= float(array.min()) and float(array.max()) <= high


def number(name: str, value: object, low: float, high: float) -> float:
    if type(value) in (float, int) and low <= value <= high:  # type: ignore[operator]
        return float(value)  # type: ignore[arg-type]
    array = bounded_array(name, value, low, high)
    if array.ndim:
        raise ValueError(f"{name} must be one number, not an array of shape {array.shape}")
    return float(array)


def vector(name: str, value: object, limit: float) -> Vector:
    return triple(name, bounded_array(name, value, -limit, limit))


def triple(name: str, array: FloatArray) -> Vector:
    if array.shape != (3,):
        raise ValueError(f"{name} must be three numbers, not an array of shape {array.shape}")
    x, y, z = array.tolist()
    return x, y, z


def broadcast_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    arrays = {name: shape for name, shape in shapes.items() if shape}
    for name, shape in arrays.items():
        if len(shape) > MAX_AXES:
            raise ValueError(f"{name} has {len(shape)} axes, and NumPy broadcasts up to {MAX_AXES}")
    try:
        return np.broadcast_shapes(*arrays.values()) if arrays else ()
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in arrays.items())
        raise ValueError(
            f"the parameters do not broadcast (leaving out colours' last axis): {listed}"
        ) from None
