"""What every estimator shares."""

import inspect
import reprlib
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from dnml.errors import InputError
from dnml.interface.declaring import Names, Sizes, declared, in_python
from dnml.interface.folder import write_folder
from dnml.interface.options import Columns
from dnml.interface.request import plain, requested, settings_of
from dnml.interface.result import Result, load_result, save_result
from dnml.io.tables.annotated import annotated_table, is_annotated
from dnml.io.tables.choosing import BY_NAME
from dnml.io.tables.frames import is_frame, require_samples, table_from
from dnml.io.tables.table import Recalled, Table, unique_names
from dnml.registry import FAMILIES, part_of
from dnml.report.invocation import Invocation
from dnml.report.relabelling import relabelled
from dnml.search.settings import Settings

_INPUT_ATTRIBUTES = ("n_features_in_", "feature_names_in_")
_COLUMN_PARAMETERS = ("columns", "ignore", "categories", "counts", "covariates", "outcomes", "compare")
_SPELLED: dict[Any, str] = {Names: "str or list of str", Sizes: "int, range or None"}


_FAMILY_OF = {estimator: family for family, listed in FAMILIES.items() for estimator in listed.estimators}


def _naming_parameters(method: Callable[..., Any]) -> Callable[..., Any]:
    """Messages are written for the command line. This puts them in Python's terms on their way out."""

    @wraps(method)
    def reworded(self: "Estimator", *arguments: Any, **keywords: Any) -> Any:
        try:
            return method(self, *arguments, **keywords)
        except InputError as error:
            error.args = (self._in_python(str(error)),)
            raise

    return reworded


class Estimator(BaseEstimator):
    """A subclass inherits its parameters from a class of options.

    Its `fit` ends in `return self._fitted(result)`, and `_expose` sets its own attributes.
    """

    def __init_subclass__(cls, **keywords: Any) -> None:
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, _naming_parameters(member))
        if cls.__name__ in _FAMILY_OF and cls.__module__.startswith("dnml.") and cls.__doc__:
            cls.__doc__ = cls._with_parameters(inspect.cleandoc(cls.__doc__))
        super().__init_subclass__(**keywords)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a file that `dnml.load` and `dnml assign` open."""
        save_result(self._described(), Path(path))

    def write_report(
        self, folder: str | PathLike[str], names: Sequence[str] | None = None, level: int | None = None
    ) -> None:
        """Write what the command line's `--out` does: the report, tables, figures and model.

        `names` and `level` are as in `relabel`, for these files only.
        """
        write_folder(self._relabelled(self._described(), names, level), Path(folder))

    def relabel(self, names: Sequence[str] | None = None, level: int | None = None) -> Self:
        """Name the groups, from group 0 on, or show another of `levels_`. Nothing is fitted again.

        It changes `names_`, `level_`, `selection_` and all that is written or saved. `labels_` and the predictions
        stay those of the fitted groups. Each level keeps its own names, and an empty list takes them away.
        """
        check_is_fitted(self)
        self._result: Result[Any] = self._relabelled(self._result, names, level)
        self._expose_selection()
        return self

    @staticmethod
    def _relabelled(result: Result[Any], names: Sequence[str] | None, level: int | None) -> Result[Any]:
        if isinstance(names, str | dict | set):
            raise InputError("names must be a list with a name for each group, from group 0 on.")
        return replace(result, selection=relabelled(result.selection, None if names is None else list(names), level))

    @classmethod
    def _in_python(cls, text: str) -> str:
        family = next(_FAMILY_OF[base.__name__] for base in cls.__mro__ if base.__name__ in _FAMILY_OF)
        for name, listed in FAMILIES.items():
            text = text.replace(f"`dnml {name}`", f"`dnml.{listed.estimators[0]}`")
        offered = [*declared(Columns), *declared(part_of(family, "options").CommandOptions)]
        return in_python(text, offered, (each.name for each in declared(cls)))

    @classmethod
    def _with_parameters(cls, docstring: str) -> str:
        lines = ["Parameters", "----------"]
        for each in declared(cls):
            kind = _SPELLED.get(each.annotation) or getattr(each.annotation, "__name__", each.annotation)
            lines += [f"{each.name} : {kind}, default={each.default!r}"]
            lines += textwrap.wrap(cls._in_python(each.help), 110, initial_indent=" " * 4, subsequent_indent=" " * 4)
        summary, heading, attributes = docstring.partition("\n\nAttributes\n")
        return summary + "\n\n" + "\n".join(lines) + heading + attributes

    def _options(self) -> Any:
        """A copy of the parameters that holds nothing else."""
        kind = next(base for base in type(self).__mro__ if "__dataclass_fields__" in vars(base))
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})

    def _settings(self) -> Settings:
        return settings_of(self._options())

    def _fitted(self, result: Result[Any]) -> Self:
        said = {
            part: [self._in_python(line) if "`" in line or "--" in line else line for line in lines]
            for part, lines in {"notes": result.selection.notes, "reading": result.selection.reading}.items()
        }
        for line in said["reading"]:
            if line.startswith(BY_NAME):
                warnings.warn(line, stacklevel=4)
        run = Invocation(self._call(result.selection.seed), True, [each.name for each in declared(type(self))])
        return self._adopt(replace(result, selection=replace(result.selection, run=run, **said)))  # type: ignore[arg-type]

    def _call(self, seed: int) -> str:
        """With the parameters that were set. An array among them is cut short."""
        given, spelling = vars(self._options()) | {"random_state": seed}, reprlib.Repr()
        spelling.maxlist = spelling.maxtuple = spelling.maxstring = spelling.maxother = 1000
        texts = {each.name: (spelling.repr(given[each.name]), repr(each.default)) for each in declared(type(self))}
        changed = ", ".join(f"{name}={text}" for name, (text, default) in texts.items() if text != default)
        return f"dnml.{type(self).__name__}({changed})"

    def _adopt(self, result: Result[Any]) -> Self:
        self._result = result
        self._expose_selection()
        self.n_components_ = result.selection.k
        if (assignment := result.selection.assignment) and assignment.labels is not None:
            self.labels_ = assignment.labels
        if result.selection.hierarchy:
            self.levels_ = result.selection.hierarchy.as_list()
        self._expose(result.model)
        return self

    def _expose_selection(self) -> None:
        self.selection_ = selection = self._result.selection
        self.names_, self.level_ = selection.names, selection.shown_level

    def _expose(self, model: Any) -> None:
        """Set the fitted attributes from the model alone, since `dnml.load` has nothing else."""

    @property
    def _model(self) -> Any:
        check_is_fitted(self)
        return self._result.model

    def _table(self, X: Any, *, reset: bool, dtype: Any = "numeric", **checks: Any) -> Table:
        """A data frame keeps its columns' names and types, and is later matched by name."""
        if is_annotated(X):
            table = annotated_table(X, "X")
            if reset:
                self.feature_names_in_ = np.array([column.name for column in table.columns], object)
                self.n_features_in_ = len(table.columns)
            return table
        if not is_frame(X):
            array = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan", **checks)
            table = table_from(array)
        else:
            table = table_from(X)
            if not table.columns:
                raise InputError("X has no columns.")
            if reset:
                require_samples(table)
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
        given = requested(self._options()) | {"random_state": self.selection_.seed}
        given |= {name: plain(getattr(self, name)) for name in _INPUT_ATTRIBUTES if hasattr(self, name)}
        return replace(self._result, parameters={**self._result.parameters, **given})


def load(path: str | PathLike[str]) -> Any:
    """Open a model.dnml file, or the folder that holds one, as a fitted estimator. No code in the file is run."""
    result = load_result(Path(path))
    if result.estimator not in FAMILIES[result.selection.family].estimators:
        raise InputError(f"{path} holds a model that this version of dnml does not know. Upgrade dnml.")
    estimator = getattr(part_of(result.selection.family, "estimator"), result.estimator)()
    known = estimator.get_params(deep=False)
    estimator.set_params(**{name: value for name, value in result.parameters.items() if name in known})
    if "n_features_in_" in result.parameters:
        estimator.n_features_in_ = result.parameters["n_features_in_"]
        names = result.parameters.get("feature_names_in_")
    elif names := getattr(result.model, "columns", None):
        estimator.n_features_in_ = len(names)
        # A command saved it. The file had columns that a frame or an array for this model may lack.
        named = {name: given for name in _COLUMN_PARAMETERS if (given := getattr(estimator, name, None))}
        if "ignore" in known and (jobs := [own for name in ("id", "weights") if (own := result.parameters.get(name))]):
            # An estimator has no other way to keep these out.
            named["ignore"] = [*named.get("ignore", ()), *jobs]
        for name, given in named.items():
            setattr(estimator, name, Recalled(given) if isinstance(given, str) else list(map(Recalled, given)))
    if names:
        estimator.feature_names_in_ = np.array(names, object)
    return estimator._adopt(result)
