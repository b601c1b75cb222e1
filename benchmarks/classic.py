"""The classical toolkit's speed on 10,000 MNIST digits, on one thread, and `--any-angle`."""

import sys
import time
from pathlib import Path

import mahotas
import numpy as np
from harness import percent, row, table
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from inkdigit import Digits, Reader, classic
from inkdigit.classic.images import ImageTransformer
from inkdigit.studies.datasets import Datasets


def timed(work):
    """Milliseconds of CPU time for each of 10,000 images, and the result."""
    begun = time.process_time()
    result = work()
    return (time.process_time() - begun) / 10, result


def loop_over_svc(train, labels, test):
    nearest = NearestNeighbors(n_neighbors=3).fit(train).kneighbors(test, return_distance=False)
    return [
        labels[near[0]]
        if len(set(labels[near])) == 1
        else SVC(C=0.5, kernel="linear").fit(train[near], labels[near]).predict([query])[0]
        for query, near in zip(test, nearest, strict=True)
    ]


def speed(data):
    (images, _), (train, labels) = data.mnist("t10k"), (part[:25_200] for part in data.mnist())
    pca, haralick = PCA(60, random_state=0), classic.Haralick()
    train, test = (
        pca.fit_transform(train.reshape(-1, 784) / 255),
        pca.transform(images.reshape(-1, 784) / 255),
    )
    levels = haralick.quantised(images).astype(np.uint8)
    rivals = {
        "Zernike, against mahotas": (
            lambda: classic.Zernike().transform(images),
            lambda: [mahotas.features.zernike_moments(image, 14) for image in images],
        ),
        "Haralick, 8 levels, against mahotas": (
            lambda: haralick.transform(images)[:, :13],
            lambda: [mahotas.features.haralick(image, return_mean=True) for image in levels],
        ),
        "SVM-KNN, k = 3, against a loop over SVC": (
            lambda: classic.SVMKNNClassifier().fit(train, labels).predict(test),
            lambda: loop_over_svc(train, labels, test),
        ),
    }
    table("Method", "Ours, ms", "Theirs, ms", "Times", "Images with the same result %")
    for name, pair in rivals.items():
        (ours, result), (theirs, expected) = map(timed, pair)
        same = np.isclose(result, expected, atol=1e-6).reshape(len(images), -1).all(axis=1).mean()
        row(name, f"{ours:.4f}", f"{theirs:.3f}", f"{theirs / ours:.1f}", percent(same))
    table("Transformer, 28x28", "ms")
    for kind in (getattr(classic, name) for name in classic.__all__):
        if isinstance(kind, type) and issubclass(kind, ImageTransformer):
            row(kind.__name__, f"{timed(lambda kind=kind: kind().transform(images))[0]:.4f}")


def any_angle(data):
    reader, random = Reader(any_angle=True), np.random.default_rng(0)
    images, labels = data.mnist("t10k")
    table("MNIST test digits, turned at random", "Right %", "Accepted %", "Wrong among those")
    for length in (1, 5):
        outcomes = []
        for start in range(0, 500 * length, length):
            line = np.hstack([image[:, 3:-3] for image in images[start : start + length]])
            picture = Image.fromarray(255 - np.pad(line, 6)).resize(
                ((22 * length + 12) * 2, 80), Image.BICUBIC
            )
            reading = reader.read(
                picture.rotate(random.uniform(0, 360), Image.BICUBIC, True, fillcolor=255), Digits()
            )
            outcomes.append(
                (
                    reading.value == "".join(map(str, labels[start : start + length])),
                    reading.status == "accepted",
                )
            )
        right, accepted = np.transpose(outcomes)
        row(
            f"500 of length {length}",
            percent(right.mean()),
            percent(accepted.mean()),
            f"{(accepted & ~right).sum()} of {accepted.sum()}",
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[2:] or ("speed", "any_angle"):
            {"speed": speed, "any_angle": any_angle}[part](Datasets(Path(sys.argv[1])))
