import functools
import numbers
import os
import threading
from collections.abc import Iterable
from typing import Any, TypeVar

from ._dlpack import View, gpu_of, view_of
from ._kinds import kind_of
from ._library import Handle, Param
from ._pictures import Channels, axes_of, pictures_in

Array = TypeVar("Array")


class Pipeline:
    """Filters pictures where they are: on the CPU, or on their GPU.

    Args:
        look: A look's name, a `.look` file, or chain text such as "blur:k=7,quantize:palette=pico8".
        channels: Whether they come "first" or "last". It is needed only where a shape does not tell.
        bgr: Whether blue comes first, as OpenCV has it.
        gpu: The number of a GPU on which to filter arrays that are on the CPU.

    Threads may share a Pipeline, and take turns with it. To run side by side, give each its own.
    """

    def __init__(
        self,
        look: str | os.PathLike[str],
        *,
        channels: Channels | None = None,
        bgr: bool = False,
        gpu: int | None = None,
    ) -> None:
        if channels not in (None, "first", "last"):
            raise ValueError(f'channels must be "first" or "last", and not {channels!r}.')
        self._channels, self._bgr, self._gpu = channels, bool(bgr), gpu
        self._start(os.fsdecode(look))

    def _start(self, text: str) -> None:
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._handles: dict[int | None, Handle] = {None: Handle(text)}

    def _turn(self) -> threading.RLock:
        if self._process != os.getpid():
            self._start(self._text())
        return self._lock

    def _text(self) -> str:
        """The comma keeps a lone filter from being read as the look of its name."""
        chain = self._handles[None].chain()
        return chain if chain == "none" else chain + ","

    @property
    def chain(self) -> str:
        """The chain that runs, as text."""
        with self._turn():
            return self._handles[None].chain()

    def params(self) -> dict[str, Param]:
        """Each stage's parameters, by the keys that `set` takes."""
        with self._turn():
            return self._handles[None].params()

    def set(self, key: str, value: str | float | bool | os.PathLike[str]) -> "Pipeline":
        """Changes a parameter such as "blur.k", or else "look", "strength", "palette", "cell", "k",
        "background", "only" or "follow". A new number costs next to nothing.

        Returns the Pipeline. Raises ValueError, and changes nothing, if the key or the value is wrong.
        """
        text = ("on" if value else "off") if isinstance(value, bool) else str(value)
        with self._turn():
            for handle in self._handles.values():
                handle.set(key, text)
        return self

    def __call__(
        self, image: Array, *, time: float | Iterable[float] | None = None, out: Any = None
    ) -> Array:
        """Returns the filtered picture or batch, as the same kind of array on the same device.

        On a GPU the work is queued on the array library's current stream, and this does not wait for it.

        Args:
            image: Of uint8, as HW, HWC, CHW, NHWC or NCHW, with 1, 3 or 4 channels. Alpha is straight.
            time: Seconds into a video, and for a batch one for each picture. Frames at rising times build
                on each other, which keeps a look steady. With None, each picture stands alone.
            out: The array to fill and return, which may be `image`. It may have other channels.
        """
        kind = kind_of(image, "the image")
        axes = axes_of(tuple(image.shape), self._channels)  # type: ignore[attr-defined]
        gpu = gpu_of(image)
        stream, waiting = (0, None) if gpu is None else kind.streams(gpu)
        pictures = functools.partial(pictures_in, on_gpu=gpu is not None, bgr=self._bgr)
        source = view_of(kind.readable(image), waiting)
        times = _times(time, source.shape[0] if "n" in axes else 1)

        if out is None:
            result, out_axes = kind.empty_like(image), axes
        elif kind_of(out, "out") is not kind or gpu_of(out) != gpu or not kind.mutable:
            raise TypeError(
                "out must be the image's kind of array, on its device. JAX's cannot be written to."
            )
        elif kind.readable(out) is not out:
            raise ValueError("out is read-only.")
        else:
            result, out_axes = out, _axes_to_match(tuple(out.shape), source.shape, axes)
        target = view_of(result, waiting)
        if target.read_only and out is not None:
            raise ValueError("out is read-only.")

        sources = pictures(source, axes)
        if sources is None or (out is not None and _partly_overlap(source, target)):
            source = view_of(kind.dense_copy(image), waiting)
            sources = pictures(source, axes)
        dense = None
        targets = pictures(target, out_axes)
        if targets is None:
            dense = kind.empty_like(result)
            target = view_of(dense, waiting)
            targets = pictures(target, out_axes)

        with self._turn():
            handle = self._handle(self._gpu if gpu is None else gpu)
            for picture, place, when in zip(sources or (), targets or (), times, strict=True):
                if when is None:
                    handle.reset()
                handle.run(picture, place, when or 0, stream)
                if when is None:
                    handle.reset()
            if not kind.tracks_stream:
                handle.wait(stream)
        if dense is not None:
            result[...] = dense
        return result  # type: ignore[no-any-return]

    def _handle(self, gpu: int | None) -> Handle:
        if gpu not in self._handles:
            self._handles[gpu] = Handle(self._text(), gpu)
        return self._handles[gpu]

    def __getstate__(self) -> tuple[str, Channels | None, bool, int | None]:
        """What it remembers of earlier frames stays behind."""
        with self._turn():
            return self._text(), self._channels, self._bgr, self._gpu

    def __setstate__(self, state: tuple[str, Channels | None, bool, int | None]) -> None:
        text, self._channels, self._bgr, self._gpu = state
        self._start(text)

    def __repr__(self) -> str:
        return f"halotone.Pipeline({self.chain!r})"


def _times(time: Any, count: int) -> list[float | None]:
    if time is None:
        return [None] * count
    times = [time] if isinstance(time, numbers.Real) or getattr(time, "ndim", 1) == 0 else list(time)
    if len(times) != count:
        raise ValueError(f"time needs a number for each picture: {count}, and not {len(times)}.")
    return [float(when) for when in times]


def _axes_to_match(shape: tuple[int, ...], image_shape: tuple[int, ...], image_axes: str) -> str:
    def sides(lengths: tuple[int, ...], axes: str) -> list[int]:
        return [length for axis, length in zip(axes, lengths, strict=True) if axis != "c"]

    for axes in (image_axes, "hwc", "chw", "nhwc", "nchw", "hw"):
        fits = len(axes) == len(shape) and ("n" in axes) == ("n" in image_axes)
        if fits and sides(shape, axes) == sides(image_shape, image_axes):
            return axes_of(shape, "last" if axes.endswith("c") else "first")
    raise ValueError(f"out has the shape {shape}, which does not fit an image of {image_shape}.")


def _partly_overlap(a: View, b: View) -> bool:
    """The library filters in place only where the two are one and the same."""
    (a_low, a_high), (b_low, b_high) = a.span(), b.span()
    return a_low < b_high and b_low < a_high and a[:3] != b[:3]
