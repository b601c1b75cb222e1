"""A grey page becomes the picture the detector sees. Training and reading both come here."""

import cv2

from inkdigit.imaging.line import Grey

_MULTIPLE = 32
_NOISE_FLOOR = 7.0


def prepare_page(page: Grey) -> Grey:
    """Even out light and contrast from place to place, and pad to the network's stride."""
    rows, columns = page.shape
    page = cv2.copyMakeBorder(
        page, 0, -rows % _MULTIPLE, 0, -columns % _MULTIPLE, cv2.BORDER_REPLICATE
    )
    size = page.shape[::-1]

    def local_mean(image: Grey) -> Grey:
        coarse = cv2.resize(image, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
        return cv2.blur(coarse, (9, 9))

    detail = cv2.subtract(page, cv2.resize(local_mean(page), size), dtype=cv2.CV_32F)
    gain = 30 / (cv2.sqrt(cv2.max(local_mean(cv2.multiply(detail, detail)), 0)) + _NOISE_FLOOR)
    scaled = cv2.multiply(detail, cv2.resize(gain, size))
    return cv2.addWeighted(scaled, 1, scaled, 0, 160, dtype=cv2.CV_8U)
