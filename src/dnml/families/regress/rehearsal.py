"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.regress.estimator import SparseRegression
from dnml.families.regress.simulate import make_regression


def rehearse() -> None:
    rows, target = make_regression(60, 10, 2)[:2]
    for method in ("mixture", "ulnml", "lnml-lasso"):
        SparseRegression(method=method).fit(rows, target)
    SparseRegression().fit(rows, target > 0)
