"""The names of colour spaces in MaterialX files."""

from typing import Any

from pbrpy.loading.materialx.reading import definitions

LINEAR = ("lin_rec709", "lin_rec709_scene", "lin_srgb", "linear", "none", "raw", "data")
SRGB = ("srgb_texture", "srgb_rec709_scene", "srgb_tx", "srgb")
# Other names of the spaces that the library converts.
_SPACES = {"lin_ap1": "acescg", "lin_ap1_scene": "acescg", "g22_ap1_scene": "g22_ap1"}
_SPACES |= {"gamma18": "g18_rec709", "g18_rec709_scene": "g18_rec709", "gamma24": "rec709_display"}
_SPACES |= {"gamma22": "g22_rec709", "g22_rec709_scene": "g22_rec709"}
_SPACES |= {"lin_p3d65_scene": "lin_displayp3", "srgb_p3d65_scene": "srgb_displayp3"}
_SPACES |= {"lin_adobergb_scene": "lin_adobergb", "g22_adobergb_scene": "adobergb"}
_SPACES |= dict.fromkeys(SRGB, "srgb_texture")


def conversion(space: str) -> Any:
    """The library's graph from this space to linear Rec.709, if it has one."""
    name = _SPACES.get(space.lower(), space.lower())
    return definitions().getNodeGraph(f"NG_{name}_to_lin_rec709_color3")


def library_name(space: str) -> str:
    """A space that the library does not convert counts as linear Rec.709."""
    return _SPACES.get(space.lower(), space.lower()) if conversion(space) else "lin_rec709"
