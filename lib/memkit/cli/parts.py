"""Lets a verb be made of one module for each layer, so that a new layer is a new file."""

from __future__ import annotations

import importlib
import pkgutil
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def parts_of(package: str) -> list[ModuleType]:
    """A package's modules, by their ORDER."""
    found = pkgutil.iter_modules(sys.modules[package].__path__)
    return sorted(
        (importlib.import_module(f"{package}.{module.name}") for module in found), key=lambda part: part.ORDER
    )
