"""Another level, or the user's names, on a Summary and on the rows that it assigns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, counted, listing
from dnml.report.assignment import Assignment
from dnml.report.levels import GROUP
from dnml.report.naming import checked_names
from dnml.report.summary import Summary

S = TypeVar("S", bound=Summary)
FITTED = "fitted_"


def relabelled(selection: S, names: Sequence[str] | None, level: int | None) -> S:
    """What is None stays as it was. Each level keeps its own names, and an empty list takes them away."""
    if level is not None:
        if not isinstance(level, Integral) or level not in (selection.level_sizes or [selection.k]):
            if not selection.level_sizes:
                raise InputError(f"This result has no other levels. To get {level} {selection.noun.many}, fit again.")
            raise InputError(f"There is no level of {level!r}. Choose from: {listing(selection.level_sizes, 40)}.")
        selection = replace(selection, level=None if level == selection.k else int(level))
    if names is None:
        return selection
    if not selection.can_be_named:
        raise InputError(f"This result of `dnml {selection.family}` has no groups to name. Leave the names out.")
    size, is_counted = selection.shown_level, selection.group_noun == selection.noun.one and not selection.level
    nouns = selection.noun if is_counted else (GROUP, f"{GROUP}s")
    given = [checked_names(names, size, *nouns)] if len(names) else []
    return replace(selection, namings=[*(own for own in selection.namings if len(own) != size), *given])


def as_shown(selection: Summary, assignment: Assignment, is_new: bool = False) -> Assignment:
    """At the level chosen, and with the names. The fitted groups and their probabilities stay, under a prefix.

    `is_new` tells other rows from those of the fit.
    """
    level, hierarchy, k, fitted = selection.level, selection.hierarchy, selection.k, assignment.labels
    if fitted is None:
        return replace(assignment, values={**assignment.values, **_named_scores(selection, assignment)})
    if not (level and hierarchy):
        return replace(assignment, group_names=selection.names)
    if is_new and level > k:
        note = f"New rows go to the {counted(k, *selection.noun)} fitted, and not to the finer level of {level}."
        return replace(assignment, group_names=selection.names_at(k)).noting([note])
    values: dict[str, Any] = {FITTED + assignment.label_name: fitted}
    if level > k:
        labels = hierarchy.labels(level)[assignment.first - 1 :][: assignment.rows]
    else:
        labels = np.append(above := hierarchy.above(k, level), -1)[fitted]
        if all(f"probability_{group}" in assignment.values for group in range(k)):
            chances = np.array([assignment.values[f"probability_{group}"] for group in range(k)], float)
            sums = {f"probability_{group}": chances[above == group].sum(axis=0).round(6) for group in range(level)}
            values = sums | values
    of_fit = rf"(probability|share|{assignment.label_name})(_\d+)?"
    values |= {FITTED * bool(re.fullmatch(of_fit, title)) + title: own for title, own in assignment.values.items()}
    return replace(assignment, labels=labels, values=values, group_names=selection.names)


def as_fitted(selection: Summary, shown: Assignment) -> Assignment:
    """The inverse of `as_shown`, for the rows of the fit."""
    titles = list(shown.values)
    if shown.labels is None:
        added = len(selection.names) * (selection.score_turn is not None)
        return replace(shown, values={title: shown.values[title] for title in titles[: len(titles) - added]})
    if not selection.level:
        return replace(shown, group_names=())
    place = titles.index(FITTED + shown.label_name)
    values = {title.removeprefix(FITTED): shown.values[title] for title in titles[place + 1 :]}
    return replace(shown, labels=shown.values[titles[place]].astype(np.int64), values=values, group_names=())


def _named_scores(selection: Summary, assignment: Assignment) -> dict[str, Floats]:
    if not selection.names or selection.score_turn is None or not assignment.values:
        return {}
    scores = np.array(list(assignment.values.values()), float).T @ selection.score_turn
    return {f"{name}_score": own for name, own in zip(selection.names, scores.T, strict=True)}
