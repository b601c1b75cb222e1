"""Lays a scan over its reference page, by the print they share."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from inkdigit.imaging.geometry import Matrix
from inkdigit.imaging.line import Grey, resized

_WORKING_SIDE = 1000
_FEWEST_MATCHES = 10
_LEAST_PRINT_FOUND = 0.85
_LEAST_FOUND_IN_ANY_PART = 0.55


class Features(NamedTuple):
    print: Grey  # small, and 0 where there is only paper
    scale: Matrix  # from the page's pixels to those of `print`
    points: Matrix
    descriptors: Any


class Alignment(NamedTuple):
    to_scan: Matrix  # from the reference's pixels
    print_found: float


def darkness(page: Grey, reach: int) -> Grey:
    """How much darker than the paper around it each pixel is, from 0 to 255."""
    paper = cv2.blur(cv2.dilate(page, np.ones((reach, reach), np.uint8)), (reach, reach))
    return cv2.bitwise_not(cv2.divide(page, cv2.max(paper, 1), scale=255))


def features_of(page: Grey) -> Features:
    rows, columns = (max(64, round(side * _WORKING_SIDE / max(page.shape))) for side in page.shape)
    dark = cv2.GaussianBlur(darkness(resized(page, columns, rows), 15), (3, 3), 0)
    dark = cv2.convertScaleAbs(
        dark, alpha=200 / max(40.0, float(np.percentile(dark[::2, ::2], 99.7)))
    )
    keypoints, descriptors = cv2.ORB.create(2500, edgeThreshold=16).detectAndCompute(dark, None)
    scale = np.diag([columns / page.shape[1], rows / page.shape[0], 1])
    return Features(dark, scale, np.array([k.pt for k in keypoints], np.float32), descriptors)


def align(reference: Features, scan: Features) -> Alignment | None:
    """None unless the reference's print is found where the alignment says, all over the page."""
    best = None
    for guess in _guesses(reference, scan):
        homography = _refined(reference, scan, guess)
        found = 0.0 if homography is None else _print_found(reference, scan, homography)
        if homography is not None and found > (best.print_found if best else _LEAST_PRINT_FOUND):
            best = Alignment(np.linalg.inv(scan.scale) @ homography @ reference.scale, found)
            if found > 0.98:
                break
    return best


def _guesses(reference: Features, scan: Features) -> list[Matrix]:
    # A form of little but ruling has no features to tell apart, but is mostly scanned whole.
    guesses = [np.diag([*np.divide(scan.print.shape, reference.print.shape)[::-1], 1])]
    if min(len(reference.points), len(scan.points)) < _FEWEST_MATCHES:
        return guesses
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(reference.descriptors, scan.descriptors, k=2)
    matches = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.85 * b.distance]
    if len(matches) < _FEWEST_MATCHES:
        return guesses
    ours, theirs = np.array(matches).T
    points = reference.points[ours], scan.points[theirs]
    similar = cv2.estimateAffinePartial2D(*points, ransacReprojThreshold=4)[0]
    if similar is not None:
        guesses.insert(0, np.vstack([similar, (0, 0, 1)]))
    projective = cv2.findHomography(*points, cv2.USAC_MAGSAC, 4)[0]
    return guesses if projective is None else [projective, *guesses]


def laid_over(scan: Grey, homography: Matrix, shape: tuple[int, ...]) -> Grey:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(scan, homography, (shape[1], shape[0]), flags=flags)


def _refined(reference: Features, scan: Features, homography: Matrix) -> Matrix | None:
    """Follows the reference's corners into the scan, which is right to a fraction of a pixel."""
    corners = cv2.goodFeaturesToTrack(reference.print, 500, 0.03, 12)
    if corners is None or len(corners) < 4:
        return None
    for levels in (3, 1):
        over = laid_over(scan.print, homography, reference.print.shape)
        moved, followed, _ = cv2.calcOpticalFlowPyrLK(
            reference.print, over, corners, corners.copy(), maxLevel=levels
        )
        kept = followed[:, 0] == 1
        step = (
            cv2.findHomography(corners[kept], moved[kept], cv2.RANSAC, 2)[0]
            if kept.sum() >= 4
            else None
        )
        if step is None:
            return None
        homography = homography @ step
    return homography


def _print_found(reference: Features, scan: Features, homography: Matrix) -> float:
    over = laid_over(scan.print, homography, reference.print.shape)
    printed = reference.print > 80
    found = printed & (cv2.dilate(over, np.ones((3, 3), np.uint8)) > 35)
    # On a page that is dark all over, any print would be "found".
    stray = (over > 80) & (cv2.dilate(reference.print, np.ones((5, 5), np.uint8)) < 35)
    if not printed.any() or stray.mean() > 0.12:
        return 0.0
    wanted, got = (
        cv2.resize(m.astype(np.float32), (4, 5), interpolation=cv2.INTER_AREA)
        for m in (printed, found)
    )
    telling = wanted > 0.5 * wanted.mean()
    if (got[telling] / wanted[telling]).min() < _LEAST_FOUND_IN_ANY_PART:
        return 0.0
    return float(found.sum() / printed.sum())
