"""`dnml dependencies`."""

from typing import TYPE_CHECKING, Any

from dnml.cli.running import deliver
from dnml.interface.options import (
    COLUMNS,
    OUTPUT,
    READ,
    ColumnOptions,
    Input,
    OutputOptions,
    ReadOptions,
    SearchOptions,
)

if TYPE_CHECKING:
    from dnml.interface.result import Result
    from dnml.search.settings import Settings


def dependencies(
    file: Input,
    /,
    *,
    method: str = "two-part",
    criterion: str = "auto",
    seed: int = 0,
    jobs: int | None = None,
    resamples: int | None = None,
    time_limit: float | None = None,
    picked: ColumnOptions = COLUMNS,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """Which variables depend on each other directly?

    Parameters
    ----------
    file
        A table of measurements with a row per sample. - is standard input.
    method
        two-part (the default) finds edges; lnml-pairwise predicts better from few rows. ulnml and lnml-lasso are
        the published methods.
    criterion
        auto (the method's own code length), ebic or bic.
    seed
        One seed gives one answer. Default 0.
    jobs
        Accepted as by the other commands. This one uses a single thread.
    resamples
        Repeat the choice on this many resamples, to see how stable it is.
    time_limit
        Seconds after which the best answer so far is given, marked as partial.
    """
    from dnml.families.dependencies.analysis import analyse
    from dnml.io.matrices.matrix import chosen_matrix, read_numbers

    def work(settings: "Settings") -> "Result[Any]":
        return analyse(chosen_matrix(read_numbers(file, read.reading()), picked.choice()), method.lower(), settings)

    search = SearchOptions(criterion=criterion, seed=seed, jobs=jobs, resamples=resamples, time_limit=time_limit)
    deliver("dependencies", work, file, output, search, **picked.arguments())
