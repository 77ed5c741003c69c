import pytest
from sklearn.utils.estimator_checks import check_estimator

import dnml

FLAT = {"check_fit1d": "a flat sequence is the usual input"}
IN_ORDER = {
    "check_methods_sample_order_invariance": "rows are in time order",
    "check_methods_subset_invariance": "a prediction needs the rows before it",
}


@pytest.mark.parametrize(
    ("estimator", "excused"),
    [(dnml.Histogram, FLAT), (dnml.Distribution, FLAT), (dnml.Autoregression, FLAT | IN_ORDER)],
)
def test_scikit_learns_checks(estimator, excused):
    results = check_estimator(estimator(column=0), expected_failed_checks=excused, on_skip=None, on_fail=None)
    assert {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"} == {}
