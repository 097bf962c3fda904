"""The installed package. Tests of PyTorch, CuPy and JAX run where those are installed."""

import importlib
import importlib.util
import multiprocessing
import os
import pickle
import subprocess
import tempfile
import threading
import unittest
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import halotone
import numpy as np
from numpy.testing import assert_array_equal

CHAIN = "blur:k=3,quantize:palette=pico8:dither=bayer4"


def noise(*shape, seed=1):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def rendered(frames, *options):
    """What the program makes of RGB frames at 25 a second."""
    height, width = frames.shape[1:3]
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24"]
    with tempfile.TemporaryDirectory() as folder:

        def run(*command, data=None):
            return subprocess.run(command, input=data, cwd=folder, check=True, capture_output=True).stdout

        run(
            "ffmpeg",
            *raw,
            "-s",
            f"{width}x{height}",
            "-i",
            "-",
            "-c:v",
            "ffv1",
            "a.mkv",
            data=frames.tobytes(),
        )
        run(os.environ["HALOTONE_PROGRAM"], "render", "a.mkv", "--lossless", "-o", "b.mkv", *options)
        return np.frombuffer(run("ffmpeg", "-i", "b.mkv", *raw, "-"), np.uint8).reshape(frames.shape)


def library(name):
    if importlib.util.find_spec(name) is None:
        raise unittest.SkipTest(f"no {name}")
    return importlib.import_module(name)


class Case(unittest.TestCase):
    def setUp(self):
        self.image = noise(37, 50, 3)
        self.pipeline = halotone.Pipeline(CHAIN)
        self.expected = self.pipeline(self.image)


class NumPyTest(Case):
    def test_stills_and_video_give_renders_bytes(self):
        assert_array_equal(self.expected, rendered(self.image[None], "--chain", CHAIN)[0])
        frames = noise(48, 64, 3) // 2 + noise(5, 48, 64, 3) // 32
        for look in ("pico8", "vhs", "ascii"):
            video = halotone.Pipeline(look)(frames, time=np.arange(5) / 25)
            assert_array_equal(video, rendered(frames, "--look", look), look)

    def test_pictures_with_no_time_stand_alone(self):
        batch = noise(3, 40, 60, 3) // np.array([1, 2, 4], np.uint8)[:, None, None, None]
        for chain in ("steady:tolerance=255", "quantize:palette=auto:colors=4:follow=off"):
            together = halotone.Pipeline(chain)(batch)
            for picture, result in zip(batch, together, strict=True):
                assert_array_equal(result, halotone.Pipeline(chain)(picture))

    def test_every_layout_gives_the_same_picture(self):
        planar = np.ascontiguousarray(self.image.transpose(2, 0, 1))
        assert_array_equal(self.pipeline(planar).transpose(1, 2, 0), self.expected)
        assert_array_equal(self.pipeline(np.stack([planar] * 2))[1].transpose(1, 2, 0), self.expected)
        assert_array_equal(self.pipeline(planar.transpose(1, 2, 0)), self.expected)
        in_bgr = halotone.Pipeline(CHAIN, bgr=True)
        assert_array_equal(in_bgr(self.image[..., ::-1])[..., ::-1], self.expected)
        assert_array_equal(in_bgr(planar[::-1])[::-1].transpose(1, 2, 0), self.expected)
        opaque = np.dstack([self.image, np.full((37, 50), 255, np.uint8)])
        assert_array_equal(self.pipeline(opaque), np.dstack([self.expected, opaque[..., 3]]))
        self.assertEqual(self.pipeline(noise(0, 8, 8, 3)).shape, (0, 8, 8, 3))

    def test_strided_and_read_only_arrays(self):
        large = noise(90, 120, 4)
        large.flags.writeable = False
        repeated = np.broadcast_to(large[0, :, :3], (9, 120, 3))
        views = (large[3:50, 5:70], large[::2, ::3], large[::-1], large[..., :3], large[..., 0], repeated)
        for view in (*views, large[:, :1], large[:1], large.transpose(1, 0, 2)):
            pipeline = halotone.Pipeline(CHAIN, channels="last")
            assert_array_equal(pipeline(view), pipeline(view.copy()))

    def test_out_is_filled_and_nothing_beside_it(self):
        for place in (np.s_[2:39, 3:53], np.s_[:74:2, 99::-2]):
            canvas = np.zeros((80, 100, 3), np.uint8)
            out = canvas[place]
            self.assertIs(self.pipeline(self.image, out=out), out)
            assert_array_equal(out, self.expected)
            self.assertEqual(canvas.sum(), self.expected.sum())
        gray = self.image[..., 0]
        in_color = self.pipeline(gray, out=np.empty((3, 37, 50), np.uint8))
        assert_array_equal(in_color.transpose(1, 2, 0), self.pipeline(np.dstack([gray] * 3)))

    def test_out_may_be_the_image_or_overlap_it(self):
        batch = np.stack([self.image] * 3)
        assert_array_equal(self.pipeline(batch[:2], out=batch[1:])[1], self.expected)
        assert_array_equal(self.pipeline(self.image, out=self.image), self.expected)

    def test_set_and_the_lists(self):
        self.pipeline.set("blur.k", np.int64(7)).set("strength", 0.5).set("follow", False)
        other = halotone.Pipeline(CHAIN.replace("k=3", "k=7") + ",blend:amount=0.5")
        assert_array_equal(self.pipeline(self.image), other(self.image))
        with self.assertRaisesRegex(ValueError, "0 to 64"):
            self.pipeline.set("blur.k", 65)
        self.assertEqual(self.pipeline.params()["blur.k"][::3], ("7", 64))
        self.assertIn("bayer4", self.pipeline.params()["quantize.dither"].choices)
        self.assertTrue("toon" in halotone.looks() and "blur" in halotone.filters())
        self.assertEqual(halotone.palettes()["pico8"], "16 colours")

    def test_wrong_arguments_name_the_cause(self):
        frozen = self.image.copy()
        frozen.flags.writeable = False
        for error, cause, call in (
            (ValueError, "The looks are", lambda: halotone.Pipeline("picoo")),
            (ValueError, "null", lambda: halotone.Pipeline("blur\0,background")),
            (TypeError, "not of float32", lambda: self.pipeline(self.image.astype(np.float32))),
            (TypeError, "not a list", lambda: self.pipeline([[1]])),
            (ValueError, "no picture", lambda: self.pipeline(noise(9, 9, 2))),
            (ValueError, "two ways", lambda: self.pipeline(noise(3, 9, 4))),
            (ValueError, "16384", lambda: self.pipeline(noise(0, 9, 3))),
            (ValueError, "does not fit", lambda: self.pipeline(self.image, out=noise(9, 9, 3))),
            (ValueError, "read-only", lambda: self.pipeline(self.image, out=frozen)),
            (ValueError, "each picture", lambda: self.pipeline(noise(2, 9, 9, 3), time=1)),
            (ValueError, "not a number", lambda: self.pipeline(self.image, time=float("nan"))),
        ):
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                call()

    def test_a_pickle_needs_no_file_and_keeps_what_was_set(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "inks.hex").write_text("102030\nF0E0D0\n")
            Path(folder, "a.look").write_text("quantize:palette=inks.hex")
            saved = halotone.Pipeline(Path(folder, "a.look")).set("cell", 3)
            stored = pickle.dumps(saved)
        assert_array_equal(pickle.loads(stored)(self.image), saved(self.image))
        for text in (*halotone.looks(), "halftone,", "none"):
            pipeline = halotone.Pipeline(text)
            assert_array_equal(pickle.loads(pickle.dumps(pipeline))(self.image), pipeline(self.image), text)

    def test_workers(self):
        pools = [ProcessPoolExecutor(2, multiprocessing.get_context(way)) for way in ("fork", "spawn")]
        for pool in (*pools, ThreadPoolExecutor(4)):
            with pool:
                for result in pool.map(self.pipeline, [self.image] * 8, timeout=120):
                    assert_array_equal(result, self.expected)

    def test_other_threads_run_during_a_call(self):
        source, out = np.full((4000, 4000), 9, np.uint8), np.zeros((4000, 4000), np.uint8)
        seen = set()
        for _ in range(50):
            out[:] = 0
            worker = threading.Thread(
                target=self.pipeline.set("look", "blur:k=64"), args=[source], kwargs={"out": out}
            )
            worker.start()
            while worker.is_alive():
                seen.add(len(set(out[::500, 0].tolist())))
            if 2 in seen:
                return
        self.fail("the result was never seen half written")


class TorchTest(Case):
    def setUp(self):
        super().setUp()
        self.torch = library("torch")
        self.tensor = self.torch.from_numpy(self.image).permute(2, 0, 1)

    def on_gpu(self):
        if not self.torch.cuda.is_available():
            self.skipTest("no GPU")
        return self.tensor.contiguous().cuda()

    def check(self, result):
        assert_array_equal(result.permute(1, 2, 0).cpu().numpy(), self.expected)

    def test_a_data_loaders_workers(self):
        loader = self.torch.utils.data.DataLoader(
            [self.tensor] * 4, None, num_workers=2, collate_fn=self.pipeline
        )
        for result in loader:
            self.check(result)

    def test_tensors_stay_on_their_device(self):
        tensor = self.on_gpu()
        self.assertEqual(self.pipeline(tensor).device, tensor.device)
        self.check(self.pipeline(tensor))
        self.check(self.pipeline(tensor.repeat_interleave(2, 2)[..., ::2]))
        self.check(self.pipeline(self.tensor.pin_memory()))
        assert_array_equal(halotone.Pipeline(CHAIN, gpu=0)(self.image), self.expected)

    def test_work_is_queued_behind_a_busy_stream(self):
        tensor = self.on_gpu()
        self.pipeline(tensor)
        for stream in (self.torch.cuda.Stream(), self.torch.cuda.Stream(), self.torch.cuda.default_stream()):
            late, out = self.torch.zeros_like(tensor), self.torch.zeros_like(tensor)
            self.torch.cuda.synchronize()
            with self.torch.cuda.stream(stream):
                self.torch.cuda._sleep(1_000_000_000)
                late.copy_(tensor)
                self.pipeline(late, out=out)
                self.assertFalse(stream.query(), "the call waited")
                self.check(out)


class OtherLibrariesTest(Case):
    def test_cupy_on_a_busy_stream(self):
        cupy = library("cupy")
        image = cupy.asarray(self.image)
        assert_array_equal(self.pipeline(image[::-1].copy()[::-1]).get(), self.expected)
        with cupy.cuda.Stream(non_blocking=True):
            late, busy = cupy.zeros_like(image), cupy.zeros(1 << 28, "float32")
            for _ in range(200):
                busy += 1
            late[...] = image
            assert_array_equal(self.pipeline(late).get(), self.expected)

    def test_jax_on_each_device(self):
        jax = library("jax")
        for device in {jax.devices()[0], jax.devices("cpu")[0]}:
            array = jax.device_put(self.image, device)
            first, second = self.pipeline(array), self.pipeline(255 - array)
            self.assertEqual(first.device, device)
            assert_array_equal(first, self.expected)
            assert_array_equal(second, self.pipeline(255 - self.image))
            with self.assertRaisesRegex(TypeError, "JAX"):
                self.pipeline(array, out=second)
