"""Which notes matter most, and what to try next."""

import re
from typing import NamedTuple

from dnml.errors import listing
from dnml.report.certainty import in_nats
from dnml.report.summary import Summary

_FEW_NOTES = 3
# Notes are plain sentences, in the JSON and in saved models, so their rank comes from their words.
_DOUBTS = (
    r"time limit|may be better|may be more|converged|not unique|is weak|fits poorly|stopped short|is rough|"
    r"runs backwards|(skips|repeats) (at|or)|target exactly|hold any rows|can pass for|can fake|no effect|"
    r"does not matter|^Separation|still depend|another --seed|random walk|`dnml changes`|overfits|keeps useless"
)
_ACCOUNTS = r"^The (model is|model has|blocks save|blocks nest|weights differ|fit reported)|^Plain clusters stay"
_MOST_LEVELS, _MOST_NAMES = 6, 30


class NextStep(NamedTuple):
    how: str
    why: str


def ranked_notes(selection: Summary) -> tuple[list[str], list[str]]:
    """The few to show, and the rest. Doubts about the answer come first, then remarks on the data.

    Accounts of what was done are always among the rest.
    """

    def rank(note: str) -> int:
        return 0 if re.search(_DOUBTS, note) else 2 if re.search(_ACCOUNTS, note) else 1

    notes = sorted(selection.notes, key=rank)
    few = min(_FEW_NOTES, sum(rank(note) < 2 for note in notes))
    return notes[:few], notes[few:]


def false_rivals(selection: Summary) -> str:
    """Why a size that is low on the curve is not the runner-up."""
    lengths, certainty = in_nats(selection.table, selection.criterion, selection.deviances), selection.certainty
    if not certainty or certainty.runner_up not in lengths:
        return ""
    sizes = [size for size, length in lengths.items() if length < lengths[certainty.runner_up] and size != selection.k]
    return f"Not counted as rivals, for holding fewer real groups: {listing(sizes, 8)}." * bool(sizes)


def next_steps(selection: Summary, in_python: bool, folder: str = "FOLDER") -> list[NextStep]:
    """Only what this family takes, the most useful first."""
    offered, certainty, many = selection.run.options if selection.run else (), selection.certainty, selection.noun.many
    steps: list[NextStep] = []

    def refit(parameter: str, flag: str, value: object, why: str) -> None:
        if parameter in offered:
            steps.append(NextStep(f"{parameter}={value}" if in_python else f"{flag} {value}", why))

    def rewrite(option: str, typed: object, value: object, why: str) -> None:
        steps.append(
            NextStep(f"relabel({option}={value})" if in_python else f"dnml report {folder} --{option} {typed}", why)
        )

    is_close = certainty and certainty.plausible[0] <= certainty.runner_up <= certainty.plausible[1]
    rival = certainty.runner_up if certainty and is_close else None
    if selection.is_partial:
        refit("time_limit", "--time-limit", "SECONDS", "To finish the search, allow more time")
    elif rival is not None and rival not in selection.level_sizes:
        refit("n_components", "--k", rival, f"To fit {rival} instead")
    if 1 < selection.shown_level <= _MOST_NAMES and selection.can_be_named and not selection.names:
        things = many if selection.group_noun == selection.noun.one else "groups"
        rewrite("names", "a,b,...", "[...]", f"To name the {things}")
    if others := [size for size in selection.level_sizes if size != selection.shown_level]:
        nearest = sorted(others, key=lambda size: (size != rival, abs(size - selection.shown_level)))[:_MOST_LEVELS]
        listed = ", ".join(map(str, sorted(nearest))) + ", ..." * (len(others) > len(nearest))
        rewrite("level", nearest[0], nearest[0], "For another level" + f" ({listed})" * (len(others) > 1))
    has_groups = selection.assignment and selection.assignment.labels is not None
    if certainty and not selection.resampling and (has_groups or "n_components" not in offered):
        refit("resamples", "--resamples", 20, "To see whether the answer is stable")
    return steps
