"""The classical methods of handwritten digit recognition, as a scikit-learn toolkit.

Everywhere here, ink is bright on a background of 0. `preprocess.binarise` gives that from a scan.
"""

from inkdigit.classic import preprocess, segment
from inkdigit.classic.contours import ChainCode, FourierDescriptors, Holes
from inkdigit.classic.distances import DirectionalDistanceDistribution
from inkdigit.classic.dots import NearestTemplate, make_dot_digits
from inkdigit.classic.images import Normaliser
from inkdigit.classic.moments import Centroid, Eccentricity, PixelCovariance, RawMoments, Zernike
from inkdigit.classic.pairwise import PairwiseSVC
from inkdigit.classic.regions import (
    ContourProfile,
    Crossings,
    Pixels,
    Projections,
    Size,
    ThirteenPoint,
    Zoning,
)
from inkdigit.classic.svm_knn import SVMKNNClassifier
from inkdigit.classic.texture import Haralick

__all__ = [
    "Centroid",
    "ChainCode",
    "ContourProfile",
    "Crossings",
    "DirectionalDistanceDistribution",
    "Eccentricity",
    "FourierDescriptors",
    "Haralick",
    "Holes",
    "NearestTemplate",
    "Normaliser",
    "PairwiseSVC",
    "PixelCovariance",
    "Pixels",
    "Projections",
    "RawMoments",
    "SVMKNNClassifier",
    "Size",
    "ThirteenPoint",
    "Zernike",
    "Zoning",
    "make_dot_digits",
    "preprocess",
    "segment",
]
