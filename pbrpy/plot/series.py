"""Turns the models given to a plot into a list of single, labelled ones."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from pbrpy.models.model import Model
from pbrpy.models.stacks import as_model, pick

Models: TypeAlias = Model | Iterable[Model] | Mapping[Any, Model]

MAX_MODELS = 64
_LABEL_WIDTH, _VALUE_WIDTH = 60, 26


def brief(value: object) -> str:
    """A parameter's value in a few characters."""
    if isinstance(value, float):
        return f"{value:.3g}"
    if isinstance(value, np.ndarray) and 0 < value.size <= 8:
        numbers = [f"{x:.3g}" for x in value.ravel()]
        return numbers[0] if len(set(numbers)) == 1 else f"({', '.join(numbers)})"
    text = " ".join(str(getattr(value, "__name__", value)).split())
    # Paths, and most shaders, differ at their ends.
    return text if len(text) <= _VALUE_WIDTH else "…" + text[-_VALUE_WIDTH:]


def members(model: Model) -> list[Model]:
    """The single models of a stack, in reading order."""
    count = math.prod(as_model(model, "each of models").shape)
    if count > MAX_MODELS:
        raise ValueError(f"a plot takes at most {MAX_MODELS} models, not a stack of {count:,}")
    return [pick(model, model.shape, index) for index in range(count)] if model.shape else [model]


def differences(models: list[Model]) -> list[str]:
    """For each model, the parameters that tell it from the others of its kind."""
    settings = [{name: brief(x) for name, x in model.parameters.items()} for model in models]
    labels = []
    for model, own in zip(models, settings, strict=True):
        peers = [s for other, s in zip(models, settings, strict=True) if type(other) is type(model)]
        apart = [name for name in own if any(peer.get(name) != own[name] for peer in peers)]
        labels.append(", ".join(f"{name}={own[name]}" for name in apart))
    return labels


def _join(name: str, detail: str) -> str:
    return textwrap.shorten(f"{name} {detail}", _LABEL_WIDTH, placeholder=" …")


def labelled(models: Models) -> list[tuple[str, Model]]:
    """A dict's keys are its labels. Other models are named by how they differ."""
    if isinstance(models, Mapping):
        groups = [(str(key), members(model)) for key, model in models.items()]
        named = [
            (_join(key, detail) if detail else key, member)
            for key, group in groups
            for detail, member in zip(differences(group), group, strict=True)
        ]
    else:
        is_many = isinstance(models, Iterable) and not isinstance(models, str)
        listed: Any = models if is_many else [models]
        flat = [member for model in listed for member in members(model)]
        kinds = Counter(type(model) for model in flat)
        named = [
            (_join(type(model).__name__ * (len(kinds) > 1 or not detail), detail), model)
            for detail, model in zip(differences(flat[: MAX_MODELS + 1]), flat, strict=False)
        ]
    if not 0 < len(named) <= MAX_MODELS:
        raise ValueError(f"a plot takes from 1 to {MAX_MODELS} models")
    return named
