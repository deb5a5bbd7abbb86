"""`Material`'s parameters, as the readers of its files need them."""

import inspect

from pbrpy._base import schema
from pbrpy.models import Material
from pbrpy.models.mapping import VECTOR_MAPS

DEFAULTS = {name: p.default for name, p in inspect.signature(Material).parameters.items()}
FIELDS = {field.name: field for field in schema.MODELS["material"]}
COLORS = {name for name, field in FIELDS.items() if field.width == 3} - VECTOR_MAPS.keys()
