"""Reads a MaterialX file and those that it includes, all from inside one folder or zip."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

from pbrpy._base.extras import require
from pbrpy._base.files import as_text, reading
from pbrpy._base.paths import real
from pbrpy.loading.materialx.files import Files

MAX_BYTES = 2**25
MAX_FILES = 100

# The library fills caches inside the shared definitions as it looks things up.
LOCK = threading.Lock()


def library() -> Any:
    return require("MaterialX", "materialx")


@cache
def definitions() -> Any:
    """The document that defines the standard nodes."""
    mx = library()
    document = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), document)
    return document


def read_document(path: Path, store: Files) -> tuple[Any, list[Path]]:
    """The document, upgraded to the library's version, and the files that it came from."""
    files = [real(path)]
    document, references = _parse(path, store)
    pending = [(reference, path) for reference in references]
    for reference, parent in pending:
        included = store.resolve(reference, parent.parent)
        if included in files:
            continue
        if len(files) == MAX_FILES:
            raise ValueError(f"{path.name} includes more than the limit of {MAX_FILES} files")
        files.append(included)
        part, references = _parse(included, store)
        document.importLibrary(part)
        pending += [(reference, included) for reference in references]
    document.setDataLibrary(definitions())
    return document, files


def write_document(document: Any) -> str:
    """With all that it includes in place."""
    options = library().XmlWriteOptions()
    options.writeXIncludeEnable = False
    return str(library().writeToXmlString(document, options))


def _parse(path: Path, store: Files) -> tuple[Any, list[str]]:
    with reading(path.name):
        text = as_text(store.read(path, MAX_BYTES)).lstrip()
    return parse(text, path)


def parse(text: str, path: Path) -> tuple[Any, list[str]]:
    """One file and the references of its XIncludes, which the library is not left to follow."""
    mx = library()
    document, options = mx.createDocument(), mx.XmlReadOptions()
    references: list[str] = []
    options.readXIncludeFunction = lambda _, name, *__: references.append(name.asString())
    try:
        mx.readFromXmlString(document, text, readOptions=options)
    except (mx.Exception, mx.ExceptionParseError, LookupError, RuntimeError) as error:
        raise ValueError(f"{path.name} is not valid MaterialX: {error}") from None
    if document.getVersionIntegers() > mx.getVersionIntegers()[:2]:
        raise ValueError(
            f"{path.name} is MaterialX {document.getVersionString()}, and the installed library "
            f"is {mx.getVersionString()}: pip install --upgrade MaterialX"
        )
    document.setSourceUri(str(path))
    return document, references
