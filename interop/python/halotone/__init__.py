"""Palette, cartoon and background filters for NumPy, PyTorch, CuPy and JAX arrays.

>>> import halotone
>>> result = halotone.Pipeline("pico8")(image)
"""

from . import _library
from ._library import Param
from ._pipeline import Pipeline

__all__ = ["Param", "Pipeline", "filters", "looks", "palettes"]
__version__: str = _library.version()


def looks() -> dict[str, str]:
    """The built-in looks and your saved ones, each with a line about it."""
    return _library.entries(_library.LOOKS)


def filters() -> dict[str, str]:
    """The filters that chain text can name, each with what it does."""
    return _library.entries(_library.FILTERS)


def palettes() -> dict[str, str]:
    """The built-in palettes, each with its size."""
    return _library.entries(_library.PALETTES)
