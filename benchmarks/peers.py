"""The readers we are measured against, each on one thread."""

import shutil
import tempfile
import time

import cv2
import numpy as np
from harness import timed
from rapidocr import RapidOCR

from inkdigit import Reading

cv2.setNumThreads(0)
_THREADS = ("intra_op_num_threads", "inter_op_num_threads")


def as_peer_reading(text, confidence, field):
    """The peers get our grammar too, to turn their text into a value."""
    return Reading(status="accepted", text=text, value=field.parse(text), confidence=confidence)


class Paddle:
    """PP-OCRv6 small, as RapidOCR ships it."""

    def __init__(self):
        options = {f"EngineConfig.onnxruntime.{name}": 1 for name in _THREADS}
        self.pipeline = RapidOCR(params=options | {"Global.log_level": "error"})
        self.pipeline(np.full((48, 320, 3), 255, np.uint8), use_det=False, use_cls=False)

    def fields(self, paths, alphabet):
        """The recogniser alone, held to `alphabet`: texts with confidences, and CPU seconds."""
        recogniser, found, begun = self.pipeline.text_rec, [], time.process_time()
        symbols = ["", *alphabet]
        allowed = [0] + [recogniser.postprocess_op.character.index(s) for s in alphabet]
        for path in paths:
            image = cv2.imread(str(path))
            picture = recogniser.resize_norm_img(image, max(320 / 48, image.shape[1] / len(image)))
            frames = recogniser.session(picture[None].astype(np.float32))[0][:, allowed]
            best = frames.argmax(axis=1)
            text = "".join(symbols[index] for index in best[np.diff(best, prepend=0) != 0])
            found.append((text, float(frames.max(axis=1).min())))
        return found, time.process_time() - begun

    def pages(self, paths):
        """The whole pipeline: each page's (text, centre) pairs, and CPU seconds."""
        begun = time.process_time()
        results = [self.pipeline(str(path), use_det=True, use_cls=True) for path in paths]
        found = [
            list(zip(r.txts, r.boxes.mean(axis=1), strict=True)) if getattr(r, "txts", None) else []
            for r in results
        ]
        return found, time.process_time() - begun


def tesseract(paths, alphabet):
    program = shutil.which("tesseract")
    if program is None:
        raise SystemExit("tesseract is not on the PATH")
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.write("".join(f"{path}\n" for path in paths))
        listing.flush()
        run = timed(
            program, listing.name, "-", "--psm", 7, "-c", f"tessedit_char_whitelist={alphabet}"
        )
    return [(text.strip(), 1.0) for text in run.output.split("\f")[: len(paths)]], run.cpu_seconds
