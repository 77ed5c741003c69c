"""What every estimator shares."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

import dnml
from dnml.errors import InputError
from dnml.interface.folder import write_folder
from dnml.interface.result import Result, load_result, save_result
from dnml.io.tables.choosing import ColumnSpec
from dnml.io.tables.frames import is_frame, table_from
from dnml.io.tables.table import Recalled, Table, unique_names
from dnml.registry import FAMILIES
from dnml.search.settings import Settings, sizes_from

Sizes = int | Iterable[int] | None
Seed = int | np.random.RandomState | np.random.Generator | None
Names = str | Sequence[str] | None

_INPUT_ATTRIBUTES = ("n_features_in_", "feature_names_in_")
_COLUMN_PARAMETERS = ("columns", "ignore", "categories", "counts", "covariates", "outcomes", "compare")


class Estimator(BaseEstimator):
    """A subclass's `fit` ends in `return self._adopt(result)`, and `_expose` sets its own attributes."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a file that `dnml.load` and `dnml assign` open."""
        save_result(self._described(), Path(path))

    def write_report(self, folder: str | PathLike[str]) -> None:
        """Write what the command line's `--out` does: the report, tables, figures and model."""
        write_folder(self._described(), Path(folder))

    def _adopt(self, result: Result[Any]) -> Self:
        self._result = result
        self.selection_ = result.selection
        self.n_components_ = result.selection.k
        if (assignment := result.selection.assignment) and assignment.labels is not None:
            self.labels_ = assignment.labels
        self._expose(result.model)
        return self

    def _expose(self, model: Any) -> None:
        """Set the fitted attributes from the model alone, since `dnml.load` has nothing else."""

    @property
    def _model(self) -> Any:
        check_is_fitted(self)
        return self._result.model

    def _settings(self) -> Settings:
        """From those of the usual parameters that this estimator has."""
        given = self.get_params(deep=False)
        return Settings(
            sizes=sizes_from(given.get("n_components")),
            criterion=given.get("criterion", "auto"),
            starts=given.get("n_init"),
            seed=seed_from(given.get("random_state", 0)),
            jobs=given.get("n_jobs"),
            folds=given.get("n_folds"),
            resamples=given.get("resamples"),
            time_limit=given.get("time_limit"),
        )

    def _choice(self) -> ColumnSpec:
        return ColumnSpec(names_from(self.columns), names_from(self.ignore))

    def _table(self, X: Any, *, reset: bool, dtype: Any = "numeric", **checks: Any) -> Table:
        """A data frame keeps its columns' names and types, and is later matched by name."""
        if not is_frame(X):
            array = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan", **checks)
            table = table_from(array)
        else:
            table = table_from(X)
            if not table.columns:
                raise InputError("X has no columns.")
            if reset or not hasattr(self, "feature_names_in_"):
                validate_data(self, X, reset=reset, skip_check_array=True)
            if hasattr(self, "feature_names_in_"):
                return table
        # Where the fit or the new data has no names, columns count by position.
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(len(table.columns))])
        columns = [replace(column, name=name) for column, name in zip(table.columns, unique_names(names), strict=True)]
        return replace(table, columns=columns, is_array=True)

    def _described(self) -> Result[Any]:
        check_is_fitted(self)
        given = self.get_params(deep=False)
        if "random_state" in given:
            given["random_state"] = self.selection_.seed
        given |= {name: getattr(self, name) for name in _INPUT_ATTRIBUTES if hasattr(self, name)}
        plain = {name: _plain(value) for name, value in given.items()}
        return replace(self._result, parameters={**self._result.parameters, **plain})


def load(path: str | PathLike[str]) -> Any:
    """Open a model.dnml file, or the folder that holds one, as a fitted estimator. No code in the file is run."""
    result = load_result(Path(path))
    if result.estimator not in FAMILIES[result.selection.family].estimators:
        raise InputError(f"{path} holds a model that this version of dnml does not know. Upgrade dnml.")
    estimator = getattr(dnml, result.estimator)()
    known = estimator.get_params(deep=False)
    estimator.set_params(**{name: value for name, value in result.parameters.items() if name in known})
    if "n_features_in_" in result.parameters:
        estimator.n_features_in_ = result.parameters["n_features_in_"]
        names = result.parameters.get("feature_names_in_")
    elif names := getattr(result.model, "columns", None):
        estimator.n_features_in_ = len(names)
        # A command saved it. The file had columns that a frame or an array for this model may lack.
        named = {name: given for name in _COLUMN_PARAMETERS if (given := getattr(estimator, name, None))}
        estimator.set_params(**{name: list(map(Recalled, given)) for name, given in named.items()})
    if names:
        estimator.feature_names_in_ = np.array(names, object)
    return estimator._adopt(result)


def seed_from(random_state: Seed) -> int:
    """One integer, which the result records, so that any run can be repeated."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return int(random_state) if isinstance(random_state, Integral) else random_state


def names_from(names: Names) -> list[str]:
    """Whole numbers stand for the columns of an array."""
    listed = [] if names is None else [names] if isinstance(names, str) else names
    return [
        f"x{name}" if isinstance(name, Integral) else name if isinstance(name, Recalled) else str(name)
        for name in listed
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str | dict | tuple):
        return [_plain(item) for item in value]
    return value
