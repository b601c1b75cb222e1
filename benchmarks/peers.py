"""The readers we are measured against, each on one thread."""

import shutil
import tempfile
import time

import cv2
import numpy as np
from harness import timed

from inkdigit import Reading
from inkdigit.grammar.search import search

cv2.setNumThreads(0)
_THREADS = ("intra_op_num_threads", "inter_op_num_threads")


class Paddle:
    """PP-OCRv6 small, as RapidOCR ships it."""

    def __init__(self):
        # Only after inkdigit, which turns ONNX Runtime's telemetry off.
        from rapidocr import RapidOCR

        options = {f"EngineConfig.onnxruntime.{name}": 1 for name in _THREADS}
        self.pipeline = RapidOCR(params=options | {"Global.log_level": "error"})
        self.pipeline(np.full((48, 320, 3), 255, np.uint8), use_det=False, use_cls=False)

    def fields(self, paths, alphabet, field):
        """The recogniser alone, held to `alphabet`, with our search over its frames for the field.

        Gives readings, and the CPU seconds spent outside that search.
        """
        recogniser, found, seconds = self.pipeline.text_rec, [], 0
        allowed = [0] + [recogniser.postprocess_op.character.index(s) for s in alphabet]
        for path in paths:
            begun = time.process_time()
            image = cv2.imread(str(path))
            picture = recogniser.resize_norm_img(image, max(320 / 48, image.shape[1] / len(image)))
            frames = recogniser.session(picture[None].astype(np.float32))[0][:, allowed]
            seconds += time.process_time() - begun
            outcome = search(frames / (frames.sum(axis=1, keepdims=True) + 1e-30), alphabet, field)
            best = next((c for c in outcome.candidates if c.meaning.values), outcome.as_seen)
            best = best if outcome.as_seen.spelling else outcome.as_seen
            value = next(iter(best.meaning.values), None)
            found.append(Reading("", 1, "accepted", best.spelling, value, best.probability))
        return found, seconds

    def pages(self, paths):
        """The whole pipeline: each page's (text, centre) pairs, and CPU seconds."""
        begun = time.process_time()
        results = [self.pipeline(str(path), use_det=True, use_cls=True) for path in paths]
        found = [
            list(zip(r.txts, r.boxes.mean(axis=1), strict=True)) if getattr(r, "txts", None) else []
            for r in results
        ]
        return found, time.process_time() - begun


def tesseract(paths, alphabet, field):
    """It gives no frames to search, so our grammar only turns its text into a value."""
    program = shutil.which("tesseract")
    if program is None:
        raise SystemExit("tesseract is not on the PATH")
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.write("".join(f"{path}\n" for path in paths))
        listing.flush()
        run = timed(
            program, listing.name, "-", "--psm", 7, "-c", f"tessedit_char_whitelist={alphabet}"
        )
    texts = [text.strip() for text in run.output.split("\f")[: len(paths)]]
    return [Reading("", 1, "accepted", t, field.parse(t), 1.0) for t in texts], run.cpu_seconds
