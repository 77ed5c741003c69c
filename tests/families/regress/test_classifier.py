import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy.special import expit
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier

import dnml

RNG = default_rng(0)
X = RNG.normal(size=(400, 8))
LOG_ODDS = X[:, 2] - 2 * X[:, 5]
IS_CASE = LOG_ODDS + RNG.logistic(size=400) > 0


@pytest.mark.parametrize("values", [("control", "case"), (-1, 1), (False, True), (1.0, 2.0)])
def test_cross_validated_auc_is_that_of_the_true_model(values):
    # With the rows sorted by class, only stratified folds hold both.
    order = np.argsort(IS_CASE, kind="stable")
    y, model = np.array(values)[IS_CASE[order].astype(int)], dnml.SparseClassifier()
    assert is_classifier(model)
    scores = cross_val_score(model, X[order], y, scoring="roc_auc", cv=3, error_score="raise")
    assert scores.mean() == pytest.approx(roc_auc_score(IS_CASE, LOG_ODDS), abs=0.02)


def test_it_can_be_calibrated_and_hardly_needs_it():
    plain, calibrated = dnml.SparseClassifier(), CalibratedClassifierCV(dnml.SparseClassifier(), cv=3)
    for model in (plain, calibrated):
        assert np.abs(model.fit(X, IS_CASE).predict_proba(X)[:, 1] - expit(LOG_ODDS)).mean() < 0.05


def test_it_agrees_with_sparse_regression_and_survives_saving(tmp_path):
    frame = pd.DataFrame(X).add_prefix("v").assign(ill=np.where(IS_CASE, "yes", "no"))
    model, older = dnml.SparseClassifier().fit(frame, "ill"), dnml.SparseRegression().fit(frame, "ill")
    assert model.selected_ == older.selected_ == ["v2", "v5"]
    assert model.predict_proba(frame) == pytest.approx(older.predict_proba(frame))
    assert model.decision_function(frame) == pytest.approx((X @ model.coef_.T + model.intercept_).ravel())
    model.save(tmp_path / "model.dnml")
    assert isinstance(loaded := dnml.load(tmp_path / "model.dnml"), dnml.SparseClassifier)
    assert loaded.predict(frame).tolist() == model.predict(frame).tolist()


def test_blank_labels_are_left_out():
    y = pd.Series(np.where(IS_CASE, "yes", "no")).mask(np.arange(400) < 20)
    assert dnml.SparseClassifier().fit(X, y).coef_ == pytest.approx(dnml.SparseClassifier().fit(X[20:], y[20:]).coef_)


def test_three_classes_are_refused_with_a_remedy_that_works():
    y = X[:, :3].argmax(axis=1)
    with pytest.raises(dnml.InputError, match="OneVsRestClassifier"):
        dnml.SparseClassifier().fit(X, y)
    assert OneVsRestClassifier(dnml.SparseClassifier()).fit(X, y).score(X, y) > 0.9
