"""What DLPack leaves to each library: its current stream, and making and copying arrays.

A library is never imported here. One whose array has come in is loaded already.
"""

import sys
from typing import Any

_LEGACY_STREAM = 1  # CUDA's default stream, as both CUDA and DLPack number it.
_NO_WAIT = -1


class Kind:
    name: str
    array_type = "ndarray"
    mutable = True
    tracks_stream = True  # Its later work on an array, and its reuse of memory, wait for its current stream.

    @property
    def module(self) -> Any:
        return sys.modules[self.name]

    def streams(self, gpu: int) -> tuple[int, int]:
        """The stream to run on, and what to tell DLPack."""
        return _LEGACY_STREAM, _LEGACY_STREAM

    def empty_like(self, array: Any) -> Any:
        return self.module.empty(array.shape, "uint8")

    def dense_copy(self, array: Any) -> Any:
        copy = self.empty_like(array)
        copy[...] = array
        return copy

    def readable(self, array: Any) -> Any:
        return array


class NumPy(Kind):
    name = "numpy"

    def readable(self, array: Any) -> Any:
        """Before 2.1, NumPy exports nothing that is read-only."""
        can_export = array.flags.writeable or self.module.lib.NumpyVersion(self.module.__version__) >= "2.1.0"
        return array if can_export else self.dense_copy(array)


class Torch(Kind):
    name, array_type = "torch", "Tensor"

    def streams(self, gpu: int) -> tuple[int, int]:
        return self.module.cuda.current_stream(gpu).cuda_stream, _NO_WAIT

    def empty_like(self, array: Any) -> Any:
        return self.module.empty(array.shape, dtype=array.dtype, device=array.device)


class CuPy(Kind):
    name = "cupy"

    def streams(self, gpu: int) -> tuple[int, int]:
        with self.module.cuda.Device(gpu):
            return self.module.cuda.get_current_stream().ptr, _NO_WAIT

    def empty_like(self, array: Any) -> Any:
        with array.device:
            return super().empty_like(array)


class Jax(Kind):
    name, array_type = "jax", "Array"
    mutable = tracks_stream = False

    def empty_like(self, array: Any) -> Any:
        """It is filled before JAX's caller can see it."""
        return self.module.numpy.zeros_like(array, device=array.device).block_until_ready()


_KINDS = (NumPy(), Torch(), CuPy(), Jax())


def kind_of(array: Any, name: str) -> Kind:
    """Raises unless it is a known kind of array, of bytes."""
    for kind in _KINDS:
        if kind.name in sys.modules and isinstance(array, getattr(kind.module, kind.array_type)):
            if str(array.dtype).removeprefix("torch.") != "uint8":
                raise TypeError(f"{name} must be of uint8, from 0 to 255, and not of {array.dtype}.")
            return kind
    raise TypeError(f"{name} must be a NumPy, PyTorch, CuPy or JAX array, and not a {type(array).__name__}.")
