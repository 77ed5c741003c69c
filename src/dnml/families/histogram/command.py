"""`dnml histogram`."""

from typing import Annotated

from cyclopts import Parameter

from dnml.cli.running import deliver
from dnml.interface.options import OUTPUT, READ, Input, OutputOptions, ReadOptions, SearchOptions


def histogram(
    file: Input,
    /,
    *,
    column: str | None = None,
    k: Annotated[str | None, Parameter(name=["--k", "-k"], allow_leading_hyphen=True)] = None,
    equal_width: bool = False,
    criterion: str = "auto",
    id: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many bins does a column deserve?

    Parameters
    ----------
    file
        A table with a column of numbers. - is standard input.
    column
        The column to use, if several would suit.
    k
        The numbers of bins to compare: 10, 1-30 or 5,10,20. By default, all until the curve has turned.
    equal_width
        Give all bins one width.
    criterion
        nml, the only one.
    id
        The column that names the rows.
    seed
        Only recorded: nothing here is random.
    jobs
        Accepted as by the other commands. This one needs a single thread.
    """
    from dnml.families.histogram.analysis import analyse

    search = SearchOptions(k=k, criterion=criterion, seed=seed, jobs=jobs)
    deliver(
        "histogram", lambda settings: analyse(read.table(file), column, settings, equal_width, id), file, output, search
    )
