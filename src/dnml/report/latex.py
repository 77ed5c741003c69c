"""Tables for LaTeX. They need the packages booktabs and longtable, and users' text stays text."""

import re

from dnml.report.exhibits import ReportTable
from dnml.report.paging import MOST_ROWS, TablePart, file_of, paged

_SPELLED = {
    **{sign: f"\\{sign}" for sign in "#$%&_"},
    # A bracket or a star after the end of a line would be read as its option. BibTeX counts even escaped braces.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}", "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "\u2026": r"\dots{}",
}  # fmt: skip
_LINE = 72
"""The letters of small type that a line of the class `article` holds."""
_GAP = 2


def escaped(text: str) -> str:
    return "".join(_SPELLED.get(sign, sign) for sign in re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text))


def latex_of(table: ReportTable, most_rows: int = MOST_ROWS) -> str:
    parts, is_cut = paged(table, most_rows)
    cut = f" This is part of the table. All of it is in {file_of(table)}." * is_cut
    caption = escaped(f"{table.title}. {table.caption}".strip() + cut)
    lines = [r"% \usepackage{booktabs,longtable}", r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}"]
    for number, part in enumerate(parts):
        heading = [r"\toprule", _line(list(map(_heading, part.header, part.are_text))), r"\midrule"]
        lines += [rf"\begin{{longtable}}{{{_columns(part)}}}"]
        lines += [] if number else [rf"\caption{{{caption}}}\\", *heading, r"\endfirsthead"]
        lines += [*heading, r"\endhead"]
        for place, row in enumerate(part.rows):
            cells = [
                escaped(c) if is_text else c.replace("-", "$-$") for c, is_text in zip(row, part.are_text, strict=True)
            ]
            lines.append(_line([rf"\textbf{{{cell}}}" for cell in cells] if place == table.marked_row else cells))
        # Every longtable counts as a table, with a caption or without.
        lines += [r"\bottomrule", r"\end{longtable}" + r"\addtocounter{table}{-1}" * bool(number)]
    return "\n".join([*lines, r"\endgroup", ""])


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(title: str, is_text: bool) -> str:
    """Above numbers, long words stand one under another."""
    if is_text or len(title) <= 10 or " " not in title:
        return escaped(title)
    return r"\shortstack[r]{" + r"\\".join(map(escaped, title.split())) + "}"


def _columns(part: TablePart) -> str:
    """Long texts share the width that the others leave, and wrap."""
    titles = [t if own else max(t.split(" "), key=len) for t, own in zip(part.header, part.are_text, strict=True)]
    widths = [max(map(len, column)) for column in zip(titles, *part.rows, strict=True)]
    long = {j: width for j, width in enumerate(widths) if part.are_text[j] and width > 16}
    room = max(12 * len(long), _LINE - _GAP * len(widths) - sum(widths) + sum(long.values()))
    shares = {j: room * width**0.5 / sum(own**0.5 for own in long.values()) / _LINE for j, width in long.items()}
    wraps = sum(long.values()) > room
    return "".join(
        rf"p{{{shares[j]:.2f}\linewidth}}" if wraps and j in long else "l" if is_text else "r"
        for j, is_text in enumerate(part.are_text)
    )
