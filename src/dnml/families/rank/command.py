"""`dnml rank`."""

from typing import TYPE_CHECKING, Any

from dnml.cli.running import deliver
from dnml.interface.options import (
    COLUMNS,
    OUTPUT,
    READ,
    SEARCH,
    ColumnOptions,
    Input,
    OutputOptions,
    ReadOptions,
    SearchOptions,
)

if TYPE_CHECKING:
    from dnml.interface.result import Result
    from dnml.search.settings import Settings


def rank(
    file: Input,
    /,
    *,
    model: str | None = None,
    second_view: tuple[str, ...] = (),
    noise: str = "auto",
    max_width: int = 12,
    picked: ColumnOptions = COLUMNS,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many factors are in a matrix or tensor?

    Parameters
    ----------
    file
        A table, or a .npy, .npz or .mtx file, with a row per sample. - is standard input.
    model
        pca (the default for a matrix), cca, nmf, convolutive, tensor or boolean.
    second_view
        For cca, the columns to relate to the others: a,b,c or a run such as y1:y9.
    noise
        auto (the default); for pca, equal or unequal; for nmf and tensor, gaussian or poisson.
    max_width
        For convolutive, the most rows that a motif may span. Default 12.
    """
    from dnml.families.rank.analysis import Request, analyse
    from dnml.io.matrices.matrix import read_numbers

    def work(settings: "Settings") -> "Result[Any]":
        request = Request(model and model.lower(), noise.lower(), max_width, second_view, picked.choice())
        return analyse(read_numbers(file, read.reading()), request, settings)

    deliver("rank", work, file, output, search, **picked.arguments())
