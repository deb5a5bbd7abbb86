"""Objects whose constructors take tensors: models, lights and environments."""

from collections.abc import Callable, Mapping
from functools import wraps
from sys import modules
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar, cast

import numpy as np

DYNAMO = "torch._dynamo"

_Constructor = TypeVar("_Constructor", bound=Callable[..., None])
_Result = TypeVar("_Result")


def is_tensor(value: object) -> bool:
    torch, jax = modules.get("torch"), modules.get("jax")
    return isinstance(value, (getattr(torch, "Tensor", ()), getattr(jax, "Array", ())))


def is_compiling() -> bool:
    """Whether `torch.compile` is reading the caller's code instead of running it."""
    return DYNAMO in modules and bool(modules["torch"].compiler.is_dynamo_compiling())


def uncompiled(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Calls it unseen by `torch.compile`, which reads the callees even of code that it skips."""
    if DYNAMO not in modules:
        return function(*arguments)
    from pbrpy.tensors.eager import eagerly

    return cast(_Result, eagerly(function, *arguments))


def to_numpy(value: Any) -> Any:
    """A tensor's present values, sharing its memory if possible. Anything else stays as it is."""
    if not is_tensor(value):
        return value
    if not hasattr(value, "detach"):
        return np.asarray(value)
    is_bfloat = value.dtype == modules["torch"].bfloat16
    return (value.float() if is_bfloat else value).numpy(force=True)


class Opaque:
    """Hides an array from `torch.compile`, which would make a tensor of it."""

    def __init__(self, value: object) -> None:
        self.value = value


class Recipe(NamedTuple):
    """An object is `type(it)(**arguments)`, or `base.replace(**arguments)` if there is a base."""

    arguments: dict[str, Any]
    base: Any = None

    def follow(self, cls: type, change: Callable[[Any], Any] = lambda value: value) -> Any:
        arguments = {
            name: value.value if isinstance(value, Opaque) else change(value)
            for name, value in self.arguments.items()
        }
        return cls(**arguments) if self.base is None else self.base.replace(**arguments)


class Holder:
    """Keeps the tensors themselves, so that it follows what an optimiser does to them.

    `torch.compile` cannot read a constructor's NumPy and C. An object that is made there is
    deferred: it has only its recipe, which tensors/with_compile.py follows.
    """

    _recipe: Recipe | None = None  # if it holds tensors, or is deferred
    _is_deferred = False
    _tensors: Mapping[str, Any] = {}
    _stand_ins: ClassVar[Mapping[str, object]] = {}  # what the constructor gets for a tensor

    def _hold(self, construct: Callable[..., None], tensors: Mapping[str, Any]) -> None:
        """Sets the object up. `construct` takes plain values in place of the tensors."""
        construct(**{name: self._stand_ins[name] for name in tensors if name in self._stand_ins})
        self._adopt_tensors({name: tensors[name] for name in tensors if name in self._stand_ins})

    def _adopt_tensors(self, tensors: Mapping[str, Any]) -> None:
        stand_in = object.__new__(type(self))
        vars(stand_in).update(vars(self))
        vars(self).update(tensors, _tensors=tensors, _stand_in=stand_in)

    def _plain(self) -> Self:
        """The same with stand-ins for the tensors, which says all that their values do not."""
        plain: Self = vars(self).get("_stand_in", self)
        return plain

    def _defer(self, recipe: Recipe) -> Self:
        object.__setattr__(self, "_recipe", recipe)
        object.__setattr__(self, "_is_deferred", True)
        return self

    def _completed(self) -> Self:
        """For a deferred object that has outlived the compiled code."""
        if self._is_deferred and self._recipe:
            made = uncompiled(self._recipe.follow, type(self))
            vars(self).clear()
            vars(self).update(vars(made))
        return self

    def _missing(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def detach(self) -> Self:
        """The same with NumPy copies of the tensors' present values."""
        if not self._completed()._recipe:
            return self
        detached: Self = cast(Recipe, self._recipe).follow(type(self), _copied)
        return detached

    # Hidden from type checkers, which would then accept any name.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if not self._is_deferred:
                return self._missing(name)
            if name in self._recipe.arguments and is_compiling():
                return self._recipe.arguments[name]
            return getattr(self._completed(), name)


def _copied(value: object) -> object:
    return np.array(to_numpy(value)) if is_tensor(value) else value


def _kept(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic | list):
        return value
    if isinstance(value, np.ndarray) and value.shape == (3,) and value.dtype.kind == "f":
        return tuple(value.tolist())
    return Opaque(value.copy())


def takes_tensors(constructor: _Constructor) -> _Constructor:
    """For a `Holder`'s `__init__`."""
    positional = constructor.__code__.co_varnames[1 : constructor.__code__.co_argcount]

    def construct(self: Holder, given: dict[str, Any]) -> None:
        tensors = {name: value for name, value in given.items() if is_tensor(value)}
        if not tensors:
            return constructor(self, **given)
        self._hold(lambda **plain: constructor(self, **given | plain), tensors)
        recipe = Recipe({name: _kept(value) for name, value in given.items()})
        return vars(self).update(_recipe=recipe)

    @wraps(constructor)
    def wrapper(self: Holder, /, *args: Any, **kwargs: Any) -> None:
        if "torch" not in modules and "jax" not in modules:
            return constructor(self, *args, **kwargs)
        given = {**dict(zip(positional, args, strict=False)), **kwargs}
        if len(given) < len(args) + len(kwargs):
            return constructor(self, *args, **kwargs)  # which says what is wrong
        if is_compiling():
            self._defer(Recipe(given))
            return None
        return uncompiled(construct, self, given)

    return cast(_Constructor, wrapper)
