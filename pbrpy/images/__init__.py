"""Reading images, arranging them on sheets and writing them to files."""

from pbrpy.images.display import TONEMAPS as TONEMAPS, gain_of as gain_of, to_display
from pbrpy.images.grid import grid
from pbrpy.images.header import Header as Header, check_size as check_size
from pbrpy.images.oiio import (
    read_chromaticities as read_chromaticities,
    read_first_row as read_first_row,
    resized as resized,
)
from pbrpy.images.png import encode_png as encode_png
from pbrpy.images.primaries import matrix_to_rec709 as matrix_to_rec709
from pbrpy.images.read import (
    Encoded as Encoded,
    decode as decode,
    read_header,
    read_image,
    read_metadata as read_metadata,
)
from pbrpy.images.save import FORMATS as FORMATS, encode as encode, save
from pbrpy.images.table import Images as Images

__all__ = ["grid", "read_header", "read_image", "save", "to_display"]
