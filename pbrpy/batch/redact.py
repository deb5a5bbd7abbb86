"""Takes absolute paths out of text that goes into the output folder, which may be published."""

import re
from pathlib import Path

from pbrpy.batch.items import Item

# The folders of an absolute path. Materials name paths on their authors' Windows machines too.
_FOLDERS = re.compile(
    r"""(?: (?<![\w.:/<)\]~-]) (?:file:)? /(?=\S)
          | (?<!\w) [A-Za-z]:[\\/]
          | (?<![\w\\]) \\\\(?=[\w\\]) )
        (?: (?:(?![:;,]\ |'(?!\w)|").)* [\\/] )?""",
    re.VERBOSE,
)


def redact(text: str, folder: Path | None = None) -> str:
    """Paths inside `folder` become relative to it, and any others keep only their last name."""
    if folder and f"{folder}/" in text:
        text = re.sub(rf"(?<![\w./]){re.escape(str(folder))}/", "", text)
    return _FOLDERS.sub(".../", text) if "/" in text or "\\" in text else text


def redact_item(item: Item, source: str, folder: Path) -> Item:
    return item._replace(
        source=source,
        error=item.error and redact(item.error, folder),
        notes=tuple(redact(note, folder) for note in item.notes),
        unsupported=tuple(redact(feature, folder) for feature in item.unsupported),
    )
