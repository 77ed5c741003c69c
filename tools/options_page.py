"""Write docs/options.md from the declarations of the options."""

from pathlib import Path

from dnml.interface.declaring import Option, declared
from dnml.interface.options import Columns, Command, SearchCommand, Sizing
from dnml.registry import FAMILIES, part_of

INTRODUCTION = """\
# Options

`tools/options_page.py` writes this page from the declarations that also make `--help` and the estimators' parameters.
An option with no parameter belongs to the command alone.
"""


def table(offered: list[Option], parameters: set[str]) -> str:
    lines = ["| Flag | Parameter | Default | Meaning |", "|---|---|---|---|"]
    for own in offered:
        flags = ", ".join(f"`{flag}`" for flag in filter(None, [*own.flags, own.negative]))
        default = "" if own.default is None or own.default is False else f"`{own.default}`"
        parameter = f"`{own.name}`" if own.name in parameters else ""
        lines.append(f"| {flags} | {parameter} | {default} | {f'{own.help} {own.syntax}'.strip()} |")
    return "\n".join(lines)


def page() -> str:
    everywhere = declared(Command)
    shared = {own.name: own for kind in (Sizing, Columns, SearchCommand) for own in declared(kind)}
    usual = [own for own in shared.values() if own not in everywhere]
    parts = [INTRODUCTION.strip(), "## Every command", table(everywhere, set())]
    parts += ["## Shared by several", table(usual, {own.name for own in usual} - {"scheduler"})]
    for name, listed in FAMILIES.items():
        offered = declared(part_of(name, "options").CommandOptions)
        estimators = [getattr(part_of(name, "estimator"), estimator) for estimator in listed.estimators]
        parameters = {own.name for estimator in estimators for own in declared(estimator)}
        takes = ", ".join(f"`{own.flags[0]}`" for own in offered if own in usual)
        own_options = [own for own in offered if own not in shared.values()]
        parts += [f"## `dnml {name}`", f"It takes {takes}, and:", table(own_options, parameters)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs/options.md").write_text(page(), "utf-8")
