"""`Material`'s parameters, as the readers of its files need them."""

from pbrpy._base import schema
from pbrpy.models import document
from pbrpy.models.material import Material

DEFAULTS = document.defaults_of(Material)
FIELDS = {field.name: field for field in schema.MODELS["material"]}
COLORS = document.COLORS
