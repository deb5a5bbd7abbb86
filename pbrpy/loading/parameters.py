"""The models' parameters, as the readers of files need them. Tables have `Material`'s."""

from typing import TypeAlias

from pbrpy._base import schema
from pbrpy.models import document
from pbrpy.models.material import Material
from pbrpy.models.openpbr import OpenPBR

AnyMaterial: TypeAlias = Material | OpenPBR


FIELDS_OF: dict[type[AnyMaterial], dict[str, schema.Field]] = {
    model: {field.name: field for field in schema.MODELS[model._shader]}
    for model in (Material, OpenPBR)
}
DEFAULTS = document.defaults_of(Material)
FIELDS = FIELDS_OF[Material]
COLORS = document.COLORS
