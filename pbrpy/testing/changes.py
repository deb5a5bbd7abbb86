"""A known way to differ from a reference, and the reference once it differs so."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pbrpy._base.arguments import FloatArray
from pbrpy.models.model import Model
from pbrpy.testing.faults import Place
from pbrpy.testing.graph import Graph, Rules
from pbrpy.testing.inputs import Directions
from pbrpy.testing.parts import take_apart
from pbrpy.testing.trial import evaluate


@dataclass(frozen=True, eq=False)
class Change:
    """It gives the reference other `arguments`, or edits its parts. Two of a `topic` never mix."""

    topic: str
    place: Place
    cause: str
    advice: str = ""
    edits: Rules = field(default_factory=dict)
    arguments: Callable[[Any], dict[str, Any]] | None = None
    name: str = ""
    """What `accept` calls it, if engines do it on purpose."""


class Unknown(NamedTuple):
    """A change that f is linear in, so its size can be solved for."""

    topic: str
    change: Callable[[Any], Change]
    per_channel: bool = False


def with_arguments(changes: Iterable[Change], reference: Model) -> Model:
    for change in changes:
        if change.arguments:
            reference = reference.replace(**change.arguments(reference))
    return reference


def changed_parts(changes: Sequence[Change], reference: Model, directions: Directions) -> Graph:
    model = with_arguments(changes, reference)
    parts = take_apart(model, directions, evaluate(model, directions))
    return parts.edited(change.edits for change in changes)


def changed(changes: Sequence[Change], reference: Model) -> Callable[[Directions], FloatArray]:
    """The reference's f, after these changes."""
    if any(change.edits for change in changes):
        return lambda directions: changed_parts(changes, reference, directions)["total"]
    model = with_arguments(changes, reference)
    return lambda directions: evaluate(model, directions)
