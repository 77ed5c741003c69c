"""`dnml distribution`."""

from dnml.cli.running import deliver
from dnml.interface.options import OUTPUT, READ, Input, OutputOptions, ReadOptions, SearchOptions


def distribution(
    file: Input,
    /,
    *,
    column: str | None = None,
    families: tuple[str, ...] = (),
    criterion: str = "auto",
    id: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """Which distribution describes a column?

    Parameters
    ----------
    file
        A table with a column of numbers. - is standard input.
    column
        The column to use, if several would suit.
    families
        Compare only some of normal, laplace, exponential, gamma, weibull, log-normal, poisson and geometric.
    criterion
        nml (the default), aic or bic.
    id
        The column that names the rows.
    seed
        Only recorded: nothing here is random.
    jobs
        Accepted as by the other commands. This one needs a single thread.
    """
    from dnml.families.distribution.analysis import analyse

    search = SearchOptions(criterion=criterion, seed=seed, jobs=jobs)
    deliver(
        "distribution", lambda settings: analyse(read.table(file), column, settings, families, id), file, output, search
    )
