"""Lets a model's `load` read a MaterialX file, whose reader stands above the models."""

from collections.abc import Callable, Mapping

load_materials: Callable[..., Mapping[str, object]]  # pbrpy/__init__.py supplies it.
