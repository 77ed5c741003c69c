"""Between the user's variables and the centred, scaled columns of the design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import counted, listing
from dnml.families.regress.inputs import Inputs
from dnml.families.regress.model.fit import Design
from dnml.io.tables.columns import varies
from dnml.limits import require_memory
from dnml.numerics.copies import copies
from dnml.records import stored


@stored("regression-encoding")
@dataclass(frozen=True, eq=False)
class Encoding:
    """A number has one column. So has a pair of categories; more have one each, so that none is special."""

    names: Sequence[str]
    keys: Mapping[int, Sequence[str]]
    levels: Mapping[int, Sequence[str]]
    """The categories' names, commonest first, by variable."""
    owners: Ints
    """The variable of each column."""
    codes: Ints
    """The category that each column marks, or -1."""
    centres: Floats
    scales: Floats

    def encode(self, values: Floats, columns: Ints) -> Floats:
        """A blank gets its column's mean."""
        x, marks = values[self.owners[columns]], np.flatnonzero(self.codes[columns] >= 0)
        blanks = np.isnan(x)
        x[marks] = x[marks] == self.codes[columns[marks], None]
        x -= self.centres[columns, None]
        x /= self.scales[columns, None]
        x[blanks] = 0
        return x

    def terms(self, columns: Ints, weights: Floats) -> tuple[list[tuple[int, str]], Floats]:
        """Weights on these columns (the last axis) in original units, with a category's measured from the commonest.

        Returns each term's variable and name, and its weights.
        """
        weights, owners, codes = weights / self.scales[columns], self.owners[columns], self.codes[columns]
        for first in np.flatnonzero(codes == 0):
            weights[..., owners == owners[first]] -= weights[..., first, None].copy()
        pairs = zip(owners[codes != 0].tolist(), codes[codes != 0].tolist(), strict=True)
        return [(v, self.term(v, code)) for v, code in pairs], weights[..., codes != 0]

    def term(self, variable: int, code: int) -> str:
        return self.names[variable] + (f"={self.levels[variable][code]}" if code >= 0 else "")

    def origin(self, columns: Ints) -> Floats:
        """The encoded row whose numbers are 0 and whose categories are the commonest."""
        return ((self.codes[columns] == 0) - self.centres[columns]) / self.scales[columns]


def encoded(inputs: Inputs, values: Floats) -> tuple[Encoding, Design, list[str]]:
    """`values` are the rows of `inputs` that are used. Also returns notes on what was set aside or filled."""
    varied, ranges = varies(values, axis=1), np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    counts = np.zeros(len(values), np.int64)
    counts[list(inputs.categories)] = [len(own.keys) for own in inputs.categories.values()]
    widths = np.where(counts > 2, counts, 1) * varied
    require_memory(40 * widths.sum() * values.shape[1], "The regression", "Use fewer columns, or merge categories.")
    owners = np.repeat(np.arange(len(values)), widths)
    within = np.arange(len(owners)) - (widths.cumsum() - widths)[owners]
    codes = np.select([counts[owners] > 2, counts[owners] == 2], [within, 1], -1)
    keys, levels = ({j: own[part] for j, own in inputs.categories.items()} for part in (1, 2))
    # Dividing by the range first keeps the squares of huge and tiny values finite.
    centres, scales = np.zeros(len(owners)), np.where(codes < 0, ranges[owners], 1.0)
    encoding = Encoding(list(inputs.names), keys, levels, owners, codes, centres, scales)  # type: ignore[arg-type]
    x, seen = encoding.encode(values, np.arange(len(owners))), ~np.isnan(values)
    means = x.sum(axis=1) / seen.sum(axis=1)[owners]
    x -= means[:, None]
    if not seen.all():
        x *= seen[owners]
    spreads = np.sqrt(np.bincount(owners, np.einsum("ji,ji->j", x, x), len(values)) / x.shape[1])[owners]
    x /= spreads[:, None]
    repeated = _repeated(x, owners, widths)
    kept = ~np.isin(owners, list(repeated))
    parts = owners[kept], codes[kept], (means * scales)[kept], (spreads * scales)[kept]
    encoding = Encoding(encoding.names, encoding.keys, encoding.levels, *parts)
    starts = np.append(np.unique(encoding.owners, return_index=True)[1], kept.sum())
    names, blanks = inputs.names, int((~seen[varied]).sum())
    notes = {
        f"Set aside as constant: {listing(names[j] for j in np.flatnonzero(~varied).tolist())}.": not varied.all(),
        f"Set aside as duplicates: {listing(f'{names[j]} (of {names[i]})' for j, i in repeated.items())}.": repeated,
        f"A blank predictor takes the mean effect of its column: {counted(blanks, 'cell')}.": blanks,
    }
    return encoding, Design(x if kept.all() else x[kept], starts), [note for note, applies in notes.items() if applies]


def _repeated(x: Floats, owners: Ints, widths: Ints) -> dict[int, int]:
    """Variables with the same columns as an earlier one, in any order."""
    if x.shape[1] < 4:
        return {}
    sizes = np.sqrt(np.einsum("ji,ji->j", x, x) / x.shape[1]) + 1e-300
    found: dict[int, list[int]] = {}
    for j, i in copies(x if (widths <= 1).all() else x / sizes[:, None]).items():
        found.setdefault(int(owners[j]), []).append(int(owners[i]))
    return {v: own[0] for v, own in found.items() if len(own) == widths[v] == widths[own[0]] and len(set(own)) == 1}
