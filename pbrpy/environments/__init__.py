"""Light from every direction, and its preparation for renders."""

from pbrpy.environments import prepared
from pbrpy.environments.builtin import MAKERS as MAKERS
from pbrpy.environments.distribution import Distribution
from pbrpy.environments.environment import Environment, EnvironmentSource as EnvironmentSource
from pbrpy.environments.panorama import (
    Image as Image,
    centres as centres,
    direction_at as direction_at,
    row_solid_angles as row_solid_angles,
)
from pbrpy.environments.suns import Sun as Sun, take_suns as take_suns

__all__ = ["Distribution", "Environment", "prepared"]
