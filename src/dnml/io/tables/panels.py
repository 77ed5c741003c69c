"""Tables in which the same people come back."""

from collections.abc import Collection

from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import is_named_as_id
from dnml.io.tables.shapes import is_time
from dnml.io.tables.table import Table

_SUBJECTS = {"person", "respondent", "subject", "patient", "participant", "user", "sequence", "series"}


def repeated_subject(table: Table, passed_over: Collection[Column] = ()) -> Column | None:
    """The finest column of people whose values repeat: theirs, and not their households'."""
    named = [column for column in table.columns if is_named_as_id(column.name) or column.name.lower() in _SUBJECTS]
    repeated = [own for own in named if not is_time(own) and 1 < own.distinct <= 0.7 * table.rows]
    return max((own for own in repeated if own not in passed_over), key=lambda own: own.distinct, default=None)


def panel_notes(table: Table) -> list[str]:
    """For a model that takes each row as a person of their own."""
    if not (subject := repeated_subject(table)):
        return []
    for clock in filter(is_time, table.columns):
        if len(set(zip(subject.texts(), clock.texts(), strict=True))) >= 0.98 * table.rows:
            return [
                f"Each {subject.name} has a row for several values of {clock.name}, and those were taken as different "
                f"people. To follow people over time, use `dnml states`; or keep the rows of one {clock.name}."
            ]
    return []
