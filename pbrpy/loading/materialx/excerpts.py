"""The part of a document that one material needs, so that its cost is not the whole file's."""

from functools import cached_property
from typing import Any

from pbrpy.loading.materialx.reading import library

_LINKS = "nodename", "nodegraph", "output", "interfacename"
_DECLARATIONS = "nodedef", "implementation", "typedef", "geompropdef", "geominfo", "token"


class Excerpts:
    def __init__(self, document: Any) -> None:
        self.document = document

    @cached_property
    def _declarations(self) -> list[str]:
        children = self.document.getChildren()
        links = {x.getAttribute("nodegraph") for x in children if x.getCategory() in _DECLARATIONS}
        return [
            child.getName()
            for child in children
            if child.getCategory() in _DECLARATIONS
            or child.getName() in links
            or (child.getCategory() == "nodegraph" and child.hasAttribute("nodedef"))
        ]

    def of(self, node: Any) -> Any:
        """A document of its own, in which name paths stay the same."""
        excerpt = library().createDocument()
        for attribute in self.document.getAttributeNames():
            excerpt.setAttribute(attribute, self.document.getAttribute(attribute))
        pending = [node.getNamePath().partition("/")[0], *self._declarations]
        while pending:
            name = pending.pop()
            child = self.document.getChild(name)
            if child is not None and excerpt.getChild(name) is None:
                excerpt.addChildOfCategory(child.getCategory(), name).copyContentFrom(child)
                for element in child.traverseTree():
                    pending += filter(None, map(element.getAttribute, _LINKS))
        return excerpt
