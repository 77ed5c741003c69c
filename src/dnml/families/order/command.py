"""`dnml order`."""

from typing import Annotated

from cyclopts import Parameter

from dnml.cli.running import deliver
from dnml.interface.options import OUTPUT, READ, Input, OutputOptions, ReadOptions, SearchOptions


def order(
    file: Input,
    /,
    *,
    column: str | None = None,
    k: Annotated[str | None, Parameter(name=["--k", "-k"], allow_leading_hyphen=True)] = None,
    horizon: int = 10,
    criterion: str = "auto",
    id: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many lags does a time series need?

    Parameters
    ----------
    file
        A table with its rows in time order, evenly spaced. - is standard input.
    column
        The column to use, if several would suit.
    k
        The orders to compare: 2 or 0-12. By default from 0 to a fifth of the length or 10 log10 of it, if less.
    horizon
        Steps to forecast. Default 10.
    criterion
        snml (the default), snml-forward, aic or bic.
    id
        The column that names the rows.
    seed
        Only recorded: nothing here is random.
    jobs
        Accepted as by the other commands. This one needs a single thread.
    """
    from dnml.families.order.analysis import analyse

    search = SearchOptions(k=k, criterion=criterion, seed=seed, jobs=jobs)
    deliver("order", lambda settings: analyse(read.table(file), column, settings, horizon, id), file, output, search)
