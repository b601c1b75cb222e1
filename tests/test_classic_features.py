"""Each fast routine against a slow, obvious one."""

import cv2
import mahotas
import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import euler_number, regionprops
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils.estimator_checks import parametrize_with_checks

from inkdigit import classic
from inkdigit.classic.distances import DIRECTIONS
from inkdigit.classic.images import ImageTransformer, inked

TRANSFORMERS = [
    c
    for name in classic.__all__
    if isinstance(c := getattr(classic, name), type) and issubclass(c, ImageTransformer)
]


def blobs(height, width, count=6):
    smooth = ndimage.gaussian_filter(
        np.random.default_rng(0).random((count, height, width)), (0, 1, 1)
    )
    return np.clip((smooth - 0.47) * 2500, 0, 255).astype(np.uint8)


@parametrize_with_checks([kind(image_shape=(1, -1)) for kind in TRANSFORMERS])
def test_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", TRANSFORMERS)
def test_names_empty_images_and_every_form_of_input(kind):
    images = np.concatenate(
        [blobs(16, 16), np.zeros((1, 16, 16), np.uint8), np.full((1, 16, 16), 255, np.uint8)]
    )
    transformer = kind().fit(images)
    features = transformer.transform(images)
    assert (
        features.shape == (8, len(set(transformer.get_feature_names_out())))
        and np.isfinite(features).all()
    )
    for form in (list(images), images.reshape(8, -1), images / 255):
        np.testing.assert_allclose(
            kind().transform(form), features, atol=1.01 if kind is classic.Normaliser else 1e-6
        )


def test_images_of_several_sizes_keep_their_order():
    images = [np.ones((2, 3)), np.ones((5, 5)), np.eye(2, 3)]
    assert classic.Size().transform(images)[:, :2].tolist() == [[2, 3], [5, 5], [2, 2]]
    with pytest.raises(ValueError, match="one size"):
        classic.Projections().transform(images)


def test_in_a_union_under_a_grid_search():
    digits = load_digits()
    features = make_union(
        classic.Zoning(), classic.Holes(), classic.DirectionalDistanceDistribution()
    )
    pipeline = make_pipeline(classic.Normaliser(16), features, classic.SVMKNNClassifier())
    search = GridSearchCV(pipeline, {"featureunion__zoning__zones": [2, 8]}, cv=2)
    assert search.fit(digits.images[:400], digits.target[:400]).best_score_ > 0.85


@pytest.mark.parametrize("shape", [(16, 16), (8, 12)])
def test_directional_distances(shape):
    images, (height, width) = blobs(*shape, 3), shape
    expected = np.zeros((3, height, width, 2, 8))
    for (n, y, x), colour in np.ndenumerate(ink := inked(images)):
        for slot, (down, right) in enumerate(DIRECTIONS.values()):
            others = (
                k
                for k in range(1, max(shape))
                if ink[n, (y + k * down) % height, (x + k * right) % width] != colour
            )
            expected[n, y, x, int(colour), slot] = next(others, max(shape))
    zones = expected.reshape(3, 4, height // 4, 4, width // 4, 16).mean(axis=(2, 4))
    np.testing.assert_allclose(
        classic.DirectionalDistanceDistribution().transform(images), zones.reshape(3, -1), atol=1e-5
    )


@pytest.mark.parametrize(("degree", "radius"), [(8, 14), (12, 9.5)])
def test_zernike_against_mahotas(degree, radius):
    images = blobs(28, 24)
    expected = [mahotas.features.zernike_moments(image, radius, degree) for image in images]
    np.testing.assert_allclose(
        classic.Zernike(degree, radius).transform(images), expected, atol=1e-7
    )


@pytest.mark.parametrize("levels", [2, 8, 32])
def test_haralick_against_mahotas_and_the_paper(levels):
    images, haralick = blobs(28, 24), classic.Haralick(levels)
    for features, image in zip(haralick.transform(images), haralick.quantised(images), strict=True):
        np.testing.assert_allclose(
            features[:13], mahotas.features.haralick(image, return_mean=True), atol=1e-7
        )
        coefficients = []
        for direction in range(4):
            p = mahotas.features.texture.cooccurence(image, direction).astype(float)
            p = p[p.any(axis=1)][:, p.any(axis=0)]
            q = (p / p.sum(axis=1)[:, None]) @ (p / p.sum(axis=0)).T
            coefficients.append(np.sqrt(np.sort(np.linalg.eigvals(q).real)[-2]))
        assert features[13] == pytest.approx(np.mean(coefficients))


def test_counting_features():
    images = blobs(12, 8)
    for image, ink in zip(images[:, None], inked(images), strict=True):
        lines = [*ink, *ink.T]
        sides = [*ink, *ink[:, ::-1], *ink.T, *ink.T[:, ::-1]]
        eighths = [ink[r : r + 3, c : c + 4] for r in range(0, 12, 3) for c in (0, 4)]
        expected = {
            classic.Projections(): [sum(line) for line in lines],
            classic.Crossings(): [ndimage.label(line)[1] for line in lines],
            classic.ContourProfile(): [[*line, True].index(True) for line in sides],
            classic.Zoning(4): ink.reshape(4, 3, 4, 2).mean(axis=(1, 3)).ravel(),
            classic.ThirteenPoint(): [
                r.mean() for r in (*eighths, ink[:6], ink[6:], ink[3:9], ink[:, 2:6], ink)
            ],
        }
        for transformer, values in expected.items():
            np.testing.assert_allclose(transformer.transform(image)[0], values, atol=1e-9)


def test_moments_and_holes():
    ink = inked(blobs(40, 32))
    holes = [ndimage.label(each, np.ones((3, 3)))[1] - euler_number(each, 2) for each in ink]
    assert classic.Holes().transform(ink)[:, 0].tolist() == holes and any(holes)
    y, x = np.nonzero(ink[0])
    expected = {
        classic.Eccentricity(): [regionprops(ink[0].astype(int))[0].eccentricity],
        classic.PixelCovariance(): np.cov(x, y, bias=True)[(0, 0, 1), (0, 1, 1)],
        classic.Centroid(): [(x.mean() + 0.5) / 32, (y.mean() + 0.5) / 40],
        classic.RawMoments(2): [
            np.mean(((y + 0.5) / 40) ** p * ((x + 0.5) / 32) ** q)
            for p, q in ((0, 1), (1, 0), (0, 2), (1, 1), (2, 0))
        ],
    }
    for transformer, values in expected.items():
        np.testing.assert_allclose(transformer.transform(ink[:1])[0], values)


def test_outline_features():
    bar, disc = (
        np.pad(np.ones((5, 13), np.uint8), 2),
        cv2.circle(np.zeros((64, 64), np.uint8), (32, 32), 25, 1, -1),
    )
    assert (classic.ChainCode(1).transform([bar])[0] * 32).tolist() == [12, 0, 4, 0, 12, 0, 4, 0]
    of_bar, turned, of_disc = classic.FourierDescriptors(4).transform([bar, bar.T, disc])
    assert of_disc.max() < 0.01 and of_bar.argmax() == 1 and np.allclose(of_bar, turned, atol=0.01)
