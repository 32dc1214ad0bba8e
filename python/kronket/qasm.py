"""Reading and writing OpenQASM 2 and 3."""

from ._core import dump, load, parse

__all__ = ["dump", "load", "parse"]
