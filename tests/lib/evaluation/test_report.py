import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from vaglio.evaluation.report import calibration_bins, precision_recall

PROB = np.random.default_rng(0).integers(0, 30, 100) / 30 + 0.001
TRUTH = np.random.default_rng(1).random(100) < PROB


def test_every_point_of_the_curve_is_scikit_learns():
    precision, recall, _ = precision_recall_curve(TRUTH, PROB)
    points = set(map(tuple, precision_recall(PROB, TRUTH).round(9)))
    assert len(points) > 15
    assert points <= set(zip(recall.round(9), precision.round(9), strict=True))


def test_calibration_bins_are_scikit_learns():
    stated, observed, _ = zip(*calibration_bins(PROB, TRUTH), strict=True)
    assert np.array([observed, stated]) == pytest.approx(
        np.array(calibration_curve(TRUTH, PROB, n_bins=10, strategy="uniform"))
    )
