"""Where an array's bytes are, by DLPack."""

import ctypes
import math
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

_CPU, _CUDA, _PINNED, _MANAGED = 1, 2, 3, 13
_READ_ONLY = 1


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        *((name, c_int32) for name in ("device_type", "device", "ndim")),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    read_only: bool
    capsule: object  # It keeps the memory alive, and since nobody takes it over, frees its own record.

    def span(self) -> tuple[int, int]:
        """Its lowest address, and the one past its highest."""
        reaches = [(length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True)]
        return (
            self.address + sum(reach for reach in reaches if reach < 0),
            self.address + sum(reach for reach in reaches if reach > 0) + 1,
        )


def gpu_of(array: Any) -> int | None:
    kind, number = array.__dlpack_device__()
    if kind not in (_CPU, _CUDA, _PINNED, _MANAGED):
        raise TypeError("the array must be on the CPU or on an NVIDIA GPU.")
    return int(number) if kind in (_CUDA, _MANAGED) else None


def view_of(array: Any, stream: int | None) -> View:
    """For an array of bytes. Its library makes `stream` wait until they are ready."""
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # A library from before DLPack 1.0.
        capsule = array.__dlpack__(stream=stream)
    name = _name_of(capsule)
    address = _pointer_in(capsule, name)
    if name == b"dltensor":
        tensor, flags = _Tensor.from_address(address), 0
    else:
        versioned = _Versioned.from_address(address)
        tensor, flags = versioned.tensor, versioned.flags
    shape = tuple(tensor.shape[: tensor.ndim])
    if tensor.strides:
        strides = tuple(tensor.strides[: tensor.ndim])
    else:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(tensor.ndim))
    return View(tensor.data + tensor.byte_offset, shape, strides, bool(flags & _READ_ONLY), capsule)
