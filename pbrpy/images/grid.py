"""Many images on one labelled sheet."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import integer
from pbrpy._base.colors import LUMINANCE, ColorLike, one_color
from pbrpy._base.files import PathLike
from pbrpy._base.pixels import Pixels, is_linear
from pbrpy.images.display import to_display
from pbrpy.images.labels import Typeface
from pbrpy.images.layout import lay_out
from pbrpy.images.table import Axis, Images, tabulate

MAX_PIXELS = 16384 * 16384

# Linear greys. The first has a WCAG contrast above 4 against both white and black, for a
# transparent sheet on an unknown page.
_TEXT_ON_ANY, _TEXT_ON_DARK, _TEXT_ON_LIGHT = 0.2, 0.7, 0.02


def grid(
    images: Images,
    *,
    rows: Axis = None,
    columns: Axis = None,
    captions: Iterable[object] | None = None,
    title: str = "",
    row_title: str = "",
    column_title: str = "",
    background: ColorLike | None = None,
    gap: int = 4,
    font: PathLike | None = None,
    font_size: int | None = None,
) -> Pixels:
    """Arrange images on one (H, W, 4) sheet, with labels.

    >>> roughness, metallic = np.linspace(0, 1, 6), np.array([0, 1])
    >>> spheres = preview(CookTorrance(metallic=metallic[:, None], roughness=roughness), size=128)
    >>> sheet = grid(spheres, rows=metallic, columns=roughness, column_title="roughness")

    Args:
        images: A (rows, columns, H, W, 4) or (N, H, W, 4) stack, a list of images or of rows, or a
            dict of either, whose keys become labels. Images may differ in size. With one axis they
            go in reading order, and more than eight wrap into a square unless `rows` or `columns`
            says otherwise.
        rows, columns: How many there are, or a label (a number or a string) for each.
        captions: A label to go under each image, in reading order.
        title, row_title, column_title: Text for the whole sheet and for its two axes.
        background: A colour to put behind everything. Without one the sheet is transparent, and its
            text is a grey that reads on light and on dark pages.
        gap: Pixels between the images and around them.
        font: A TrueType or OpenType file. Without one, letters beyond ASCII need DejaVu Sans.
        font_size: In pixels; by default it follows the size of the images.

    Returns:
        uint8 for uint8 images; linear, premultiplied float32 for floating-point ones.
    """
    table = tabulate(images, rows, columns, captions)
    gap = integer("gap", gap, 0, 1024)
    if font_size is None:
        font_size = max(12, round(max(image.shape[1] for image in table.images) ** 0.55))
    backdrop = None if background is None else np.array(one_color("background", background, 1.0))

    typeface = Typeface(font, integer("font_size", font_size, 1, 1024))
    layout = lay_out(
        table, typeface, gap=gap, title=title, row_title=row_title, column_title=column_title
    )
    _check_size(layout.width, layout.height)
    ink = typeface.draw(layout.texts, layout.width, layout.height)

    linear = is_linear(table.images[0])
    text_color = _text_color(backdrop)
    sheet = _linear_text(ink, text_color) if linear else _display_text(ink, text_color)
    for image, (top, left) in zip(table.images, layout.corners, strict=True):
        height, width, channels = image.shape
        cell = sheet[top : top + height, left : left + width]
        cell[..., :channels] = image
        cell[..., channels:] = 1 if linear else 255

    if backdrop is None:
        return sheet
    return _linear_over(sheet, backdrop) if linear else _display_over(sheet, backdrop)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(
            f"the sheet would be {width} x {height} pixels, over the limit of "
            f"{MAX_PIXELS:,}: use smaller images or several sheets"
        )


def _text_color(backdrop: Pixels | None) -> Pixels:
    if backdrop is None:
        return np.full(3, _TEXT_ON_ANY)
    return np.full(3, _TEXT_ON_DARK if backdrop @ LUMINANCE < _TEXT_ON_ANY else _TEXT_ON_LIGHT)


def _encode(color: Pixels) -> NDArray[np.uint8]:
    return to_display(color, tonemap=None)


def _linear_text(ink: NDArray[np.uint8], color: Pixels) -> Pixels:
    return ink[..., None] / np.float32(255) * np.array([*color, 1], np.float32)


def _display_text(ink: NDArray[np.uint8], color: Pixels) -> Pixels:
    sheet = np.zeros((*ink.shape, 4), np.uint8)
    sheet[ink > 0, :3] = _encode(color)
    sheet[..., 3] = ink
    return sheet


def _linear_over(sheet: Pixels, backdrop: Pixels) -> Pixels:
    sheet[..., :3] += (1 - sheet[..., 3:]) * backdrop.astype(np.float32)
    sheet[..., 3] = 1
    return sheet


def _display_over(sheet: Pixels, backdrop: Pixels) -> Pixels:
    """Blend the encoded values, so the sheet looks as it would on a page of that colour."""
    from PIL import Image

    front = Image.fromarray(sheet)
    page = Image.new("RGBA", front.size, tuple(_encode(backdrop).tolist()))
    return np.array(Image.alpha_composite(page, front))
