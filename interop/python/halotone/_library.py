"""halotone.h, through ctypes, which lets go of the GIL for each call."""

import ctypes
import itertools
import os
import weakref
from collections.abc import Callable, Iterator
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import NamedTuple

LOOKS, FILTERS, PALETTES = range(3)
GRAY, RGB, BGR, RGBA, BGRA, PLANAR_RGB, PLANAR_RGBA = 1, 2, 3, 4, 5, 8, 9
_CPU, _CUDA = 1, 2
_END = 4
_ERRORS = {1: ValueError, 2: RuntimeError, 3: MemoryError}


class Image(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_int) for name in ("format", "width", "height", "memory")),
        ("data", c_void_p * 4),
        ("pitch", c_ssize_t * 4),
        ("color", c_int),
        ("full_range", c_int),
    )


class _Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_int) for name in ("backend", "device", "allow_kernels")),
        ("folder", c_char_p),
    )


class _Entry(ctypes.Structure):
    _fields_ = (("size", c_size_t), *((name, c_char_p) for name in ("name", "label", "help")))


class _Param(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_char_p) for name in ("key", "stage", "label", "help", "value", "initial")),
        ("choices", POINTER(c_char_p)),
        ("low", c_double),
        ("high", c_double),
        *((name, c_int) for name in ("kind", "is_length", "relevant")),
    )


class Param(NamedTuple):
    """A parameter of a stage. A number lies from `low` to `high`."""

    value: str
    help: str
    low: float
    high: float
    choices: tuple[str, ...]


_c = ctypes.CDLL(str(Path(__file__).with_name("libhalotone.so")))
_c.halotone_error.restype = _c.halotone_version.restype = c_char_p
_c.halotone_destroy.restype = None
_c.halotone_run.argtypes = (c_void_p, POINTER(Image), POINTER(Image), c_double, c_void_p)


def _check(status: int) -> None:
    if status in _ERRORS:
        raise _ERRORS[status](os.fsdecode(_c.halotone_error()))


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character.")
    return os.fsencode(text)


def _each(fill: Callable[[int], int]) -> Iterator[None]:
    for index in itertools.count():
        status = fill(index)
        if status == _END:
            return
        _check(status)
        yield


def version() -> str:
    return os.fsdecode(_c.halotone_version())


def entries(which: int) -> dict[str, str]:
    entry = _Entry(ctypes.sizeof(_Entry))
    return {
        os.fsdecode(entry.name): os.fsdecode(entry.help)
        for _ in _each(lambda index: _c.halotone_list(which, index, byref(entry)))
    }


def _destroy(pointer: c_void_p, process: int) -> None:
    if os.getpid() == process:  # A forked child has neither the GPU's context nor the library's threads.
        _c.halotone_destroy(pointer)


class Handle:
    """A halotone_pipeline, on that GPU or else on the CPU."""

    def __init__(self, text: str, gpu: int | None = None) -> None:
        options = _Options(ctypes.sizeof(_Options), _CPU if gpu is None else _CUDA, gpu or 0)
        self._pointer = c_void_p()
        _check(_c.halotone_create(_encoded(text), byref(options), byref(self._pointer)))
        # At exit, CUDA may be gone already.
        weakref.finalize(self, _destroy, self._pointer, os.getpid()).atexit = False

    def set(self, key: str, value: str) -> None:
        _check(_c.halotone_set(self._pointer, _encoded(key), _encoded(value)))

    def chain(self) -> str:
        text = c_char_p()
        _check(_c.halotone_chain(self._pointer, byref(text)))
        return os.fsdecode(text.value or b"")

    def params(self) -> dict[str, Param]:
        param = _Param(ctypes.sizeof(_Param))
        return {
            os.fsdecode(param.key): Param(
                os.fsdecode(param.value),
                os.fsdecode(param.help),
                param.low,
                param.high,
                tuple(map(os.fsdecode, itertools.takewhile(bool, param.choices))),
            )
            for _ in _each(lambda index: _c.halotone_get_param(self._pointer, index, byref(param)))
        }

    def run(self, source: Image, target: Image, time: float, stream: int) -> None:
        _check(_c.halotone_run(self._pointer, source, target, time, stream))

    def reset(self) -> None:
        _check(_c.halotone_reset(self._pointer))

    def wait(self, stream: int) -> None:
        _check(_c.halotone_wait(self._pointer, c_void_p(stream)))
