"""The groups beside a grouping that was known beforehand."""

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.io.tables.choosing import SelectedColumns
from dnml.io.tables.columns import Column
from dnml.mixture.spec import Description, MixtureSpec
from dnml.report.agreement import MOST_KNOWN_GROUPS, adjusted_rand_index, cross_table
from dnml.report.summary import Noun


def compare(
    spec: MixtureSpec, chosen: SelectedColumns, weights: Floats, noun: Noun, labels: Ints, column: Column
) -> Description:
    codes, _, names = column.categories
    both = (codes >= 0) & (labels >= 0)
    if len(names) > MOST_KNOWN_GROUPS or both.sum() < 2:
        raise InputError(
            f"Column {column.name!r} has {len(names):,} different values in {both.sum():,} usable rows, so it is not a "
            f"grouping to compare with. Name a column of at most {MOST_KNOWN_GROUPS} labels."
        )
    table = np.zeros((len(names), labels.max() + 1))
    np.add.at(table, (codes[both], labels[both]), weights[both])
    # Both lengths cover the same rows, so they can be compared.
    theirs, ours = (spec.code_length(chosen, weights, np.where(both, own, -1)) for own in (codes, labels))
    agreement, side = adjusted_rand_index(table), "longer" if theirs >= ours else "shorter"
    note = (
        f"Against {column.name}, the adjusted Rand index is {agreement:.2f}. Grouping by {column.name} takes "
        f"{theirs:,.1f} nats of dnml, {abs(theirs - ours):,.1f} {side} than by the {noun.many} found."
    )
    sheet = cross_table(chosen.table.columns.index(column) + 1, column.name, names, noun, table)
    summary = {
        "column": column.name, "categories": names, "table": table, "adjusted_rand_index": agreement,
        "code_length": theirs, "fitted_code_length": ours,
    }  # fmt: skip
    return Description([sheet], [note], {"comparison": summary})
