"""What `output=` asks a render for, in place of the picture."""

from pbrpy._base.arguments import choice
from pbrpy.models.model import Model

_LOBES = ("diffuse", "specular")
_TERMS = ("D", "G", "F")
_GEOMETRY = ("normal", "depth", "uv")


def is_light(output: str | None) -> bool:
    """Otherwise it is data, which exposure and tone maps leave alone."""
    return output is None or output in _LOBES


def is_term(output: str | None) -> bool:
    return output in _TERMS


def aov_of(output: str | None) -> str:
    """The choice of the setting of that name."""
    return str(output) if output in (None, *_GEOMETRY, *_LOBES, *_TERMS) else "parameter"


def aov_field(model: Model, output: str | None) -> int:
    """Checks that the model has the output. If it is a parameter, returns its position."""
    if output is None:
        return 0
    parameters = model._inspectable_fields()
    offered = [*_GEOMETRY, *_LOBES * model._has_lobes, *_TERMS * model._has_terms]
    # Material's `specular` is a parameter too, and the light wins.
    named = {f"{key}_parameter" if key in offered else key: at for key, at in parameters.items()}
    choice(f"for a {type(model).__name__}, output", output, [*offered, *named])
    return named.get(output, 0)
