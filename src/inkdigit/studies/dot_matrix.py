"""Faulty LED digits on a 5x7 matrix (Han)."""

from collections import defaultdict
from typing import Any

import cv2
import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from inkdigit.classic import NearestTemplate, Projections, Zernike, make_dot_digits
from inkdigit.classic.dots import TEMPLATES
from inkdigit.imaging.line import Grey
from inkdigit.studies.study import SEED, Study

_FLIPS = (0.05, 0.10, 0.15)
_CEILING = "Bayes ceiling"


def _digits(count: int, flip: float, seed: int) -> tuple[Grey, Grey]:
    images, labels = make_dot_digits(count, flip, seed)
    return images.reshape(count, -1), labels


def _methods(seed: int) -> dict[str, Any]:
    def network(hidden: int) -> Any:
        return MLPClassifier((hidden,), solver="lbfgs", alpha=2, max_iter=150, random_state=seed)

    features = {
        "dots": lambda: "passthrough",
        "sums": lambda: Projections(image_shape=(7, 5)),
        "PCA": lambda: PCA(10),
        "LDA": LinearDiscriminantAnalysis,
    }
    methods = {"Naive Bayes on dots": BernoulliNB()}
    for name, make in features.items():
        classifiers = {
            "1-NN": KNeighborsClassifier(1, metric="hamming" if name == "dots" else "euclidean"),
            "6-node network": network(6),
            "12-node network": network(12),
            "Tree": DecisionTreeClassifier(random_state=seed),
        }
        methods |= {
            f"{kind} on {name}": make_pipeline(make(), each) for kind, each in classifiers.items()
        }
    return methods


def _classify(study: Study) -> None:
    repeats = study.size(10, 100)
    ceiling = NearestTemplate().fit(TEMPLATES.reshape(10, -1), range(10))
    curves: dict[str, dict[float, float]] = defaultdict(dict)
    for flip in _FLIPS:
        scores = defaultdict(list)
        for seed in range(SEED, SEED + repeats):
            train, test = _digits(1000, flip, 2 * seed), _digits(200, flip, 2 * seed + 1)
            scores[_CEILING].append(ceiling.score(*test))
            for name, method in _methods(seed).items():
                scores[name].append(method.fit(*train).score(*test))
        for name, each in scores.items():
            curves[name][flip] = float(np.mean(each))
            original = 0.965 if name == "1-NN on dots" else None
            study.figure(f"{name}, p = {flip}", curves[name][flip], original)
    study.note(
        f"Each figure is the mean over {repeats} seeds of 1,000 training and 200 test digits."
    )
    study.note("The original gives no p for its 96.5%. It stands beside each.")
    for features in ("dots", "sums", "PCA", "LDA"):
        shown = {
            name: curve
            for name, curve in curves.items()
            if name.endswith(features) or name == _CEILING
        }
        study.sweep(
            f"accuracy-{features.lower()}", f"Classifiers on {features}", "Chance of a flip", shown
        )
    train, (queries, truth) = _digits(1000, 0.05, 0), _digits(200, 0.05, 1)
    study.confusion(
        "confusion",
        "1-NN, p = 0.05",
        truth,
        _methods(SEED)["1-NN on dots"].fit(*train).predict(queries),
    )
    with study.plot("pca", "The first two principal components, p = 0.05") as axes:
        points = PCA(2).fit_transform(train[0])
        for digit in range(10):
            x, y = points[train[1] == digit].T
            axes.scatter(x, y, s=8, label=str(digit))


def _turned(dots: Grey, degrees: float) -> Grey:
    canvas = np.pad(np.kron(dots, np.full((4, 4), 255)), ((6, 6), (10, 10))).astype(np.uint8)
    return cv2.warpAffine(canvas, cv2.getRotationMatrix2D((19.5, 19.5), degrees, 1), (40, 40))


def _any_angle(study: Study) -> None:
    zernike, angles = Zernike(12), (0, 45, 90)
    turned = np.array(
        [_turned(TEMPLATES[digit], degrees) for digit in (3, 5) for degrees in angles]
    )
    moments, names = zernike.fit_transform(turned), list(zernike.get_feature_names_out())
    with study.plot(
        "zernike", "Zernike magnitudes of a turned 3 and 5", "Degrees", "Magnitude"
    ) as axes:
        for name in ("zernike_3_1", "zernike_4_2"):
            for digit, values in zip(
                (3, 5), moments[:, names.index(name)].reshape(2, 3), strict=True
            ):
                axes.plot(angles, values, "o-", label=f"{digit}, {name}")
    random = np.random.default_rng(SEED)
    for flip in (0.0, 0.05):
        images, labels = make_dot_digits(4000, flip, SEED)
        features = zernike.transform(
            np.array([_turned(image, random.uniform(0, 360)) for image in images])
        )
        labels = np.where(labels == 9, 6, labels)
        classifier = make_pipeline(StandardScaler(), SVC(C=10)).fit(features[:3000], labels[:3000])
        study.figure(
            f"Zernike at any angle, 6 and 9 as one, p = {flip}",
            classifier.score(features[3000:], labels[3000:]),
        )


PARTS = {"Features and classifiers": _classify, "Turned digits": _any_angle}
