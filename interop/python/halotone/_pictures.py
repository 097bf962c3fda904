"""From an array's shape and strides to the library's pictures."""

import ctypes
import functools
from typing import Literal

from . import _library
from ._dlpack import View

Channels = Literal["first", "last"]

_PACKED = {
    (3, False): _library.RGB,
    (3, True): _library.BGR,
    (4, False): _library.RGBA,
    (4, True): _library.BGRA,
}
_COUNTS = (1, 3, 4)
_LONGEST_SIDE = 16384


@functools.lru_cache
def axes_of(shape: tuple[int, ...], channels: Channels | None) -> str:
    """Such as "nchw". Raises if it is no picture's shape, or could be read in two ways."""
    if len(shape) == 2:
        fitting = ["hw"]
    else:
        orders = {"first": ("chw", 0), "last": ("hwc", 2)} if len(shape) in (3, 4) else {}
        fitting = [
            "n" * (len(shape) - 3) + axes
            for name, (axes, place) in orders.items()
            if channels in (None, name) and shape[place - 3] in _COUNTS
        ]
    if len(fitting) > 1:
        raise ValueError(
            f'a shape of {shape} can be read in two ways. Give the Pipeline channels="first" or "last".'
        )
    if not fitting:
        raise ValueError(
            f"a shape of {shape} is no picture. It must be HW, or HWC or CHW with 1, 3 or 4 channels, "
            "and a batch has N before those."
        )
    if not all(1 <= shape[fitting[0].index(axis)] <= _LONGEST_SIDE for axis in "hw"):
        raise ValueError(f"a picture has from 1 to {_LONGEST_SIDE} pixels a side, and this shape is {shape}.")
    return fitting[0]


def pictures_in(view: View, axes: str, on_gpu: bool, bgr: bool) -> list[_library.Image] | None:
    """None where its strides are more than a pitch and planes can say. The result must not be changed."""
    return _pictures_at(view.address, view.shape, view.strides, axes, on_gpu, bgr)


@functools.lru_cache(maxsize=16)  # Array libraries hand out the same few addresses again and again.
def _pictures_at(
    address: int, shape: tuple[int, ...], strides: tuple[int, ...], axes: str, on_gpu: bool, bgr: bool
) -> list[_library.Image] | None:
    length = dict(zip(axes, shape, strict=True))
    stride = dict(zip(axes, strides, strict=True))
    count, width, height = length.get("c", 1), length["w"], length["h"]
    if count > 1 and stride["c"] == 1 and (stride["w"] == count or width == 1):
        pixels, offsets, row = _PACKED[count, bgr], [0], count * width
    elif stride["w"] == 1 or width == 1:
        pixels = {1: _library.GRAY, 3: _library.PLANAR_RGB, 4: _library.PLANAR_RGBA}[count]
        order = (2, 1, 0, 3) if bgr and count > 1 else (0, 1, 2, 3)
        offsets, row = [plane * stride.get("c", 0) for plane in order[:count]], width
    else:
        return None
    pitch = stride["h"] if height > 1 else row
    if pitch < row:
        return None
    starts = (address + place * stride.get("n", 0) for place in range(length.get("n", 1)))
    size = ctypes.sizeof(_library.Image)
    return [
        _library.Image(size, pixels, width, height, on_gpu, tuple(start + at for at in offsets), (pitch,) * 4)
        for start in starts
    ]
