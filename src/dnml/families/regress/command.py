"""`dnml regress`."""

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


def regress(
    file: Input,
    /,
    *,
    target: str | None = None,
    method: str = "mixture",
    categories: tuple[str, ...] = (),
    picked: ColumnOptions = COLUMNS,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """Which variables predict a target?

    Parameters
    ----------
    file
        A table with a row per sample. - is standard input.
    target
        The column to predict. If it has two values, the regression is logistic.
    method
        mixture (the default), two-part, or the published ulnml and lnml-lasso.
    categories
        Columns of numbers that are codes for categories. Text is taken so without this.
    """
    from dnml.families.regress.analysis import analyse_table

    choice, method = picked.choice(), method.lower()
    deliver(
        "regress",
        lambda settings: analyse_table(read.table(file), target, choice, categories, method, settings),
        file,
        output,
        search,
        categories=categories,
        **picked.arguments(),
    )
