"""Excel and OpenDocument sheets."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dnml.errors import InputError, listing, unknown
from dnml.io.reading import Reading
from dnml.io.spelling import Spelling, decimal_mark, fold, number_text
from dnml.io.tables.grid import frame_of, table_of
from dnml.io.tables.layout import HEAD_ROWS, TAIL_ROWS, Cells, count_footnotes, find_layout
from dnml.io.tables.table import Table
from dnml.limits import MOST_BYTES, require_cells


def parse_workbook(name: str, content: bytes, reading: Reading) -> Table:
    try:
        _require_size(name, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = workbook.sheet_names
        shown = [own.name for own in workbook.sheets_metadata if own.visible == SheetVisibleEnum.Visible] or titles
        wanted = shown if reading.sheet is None else [_title(name, titles, reading.sheet)]
        sheet = max(map(workbook.get_sheet_by_name, wanted), key=lambda sheet: sheet.height * sheet.width)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is not a workbook that can be read ({error}). Save it again, or as CSV.") from None
    require_cells(name, sheet.height, sheet.width)
    values = sheet.to_python(skip_empty_area=reading.skip_rows is None)
    typed = [cell.strip() for row in values[:HEAD_ROWS] for cell in row if isinstance(cell, str)]
    spelling = Spelling(reading.decimal or decimal_mark([typed], "")[0], reading.missing)
    rows = [[_text(cell, spelling) for cell in row] for row in values]
    merged = _merged(sheet, rows, is_cropped=reading.skip_rows is None)
    for down, across in merged:
        for row in down:
            rows[row][across[0]] = rows[down[0]][across[0]]
    width = max(map(len, rows), default=0)
    layout = find_layout(rows[: HEAD_ROWS + (reading.skip_rows or 0)], reading.skip_rows, reading.header)
    body = rows[layout.first :]
    end = len(rows) - count_footnotes(body[-TAIL_ROWS:], width, lambda j: (row[j] for row in body))
    # A title or a remark that is merged across the table is still one cell.
    for down, across in merged:
        for row in down if len(across) < width and layout.first <= down[0] < end else ():
            rows[row][across.start : across.stop] = [rows[row][across[0]]] * len(across)
    table = table_of(name, frame_of(rows[layout.first : end], width), layout, rows[end:], spelling)
    others = [title if title in shown else f"{title}, which is hidden" for title in titles if title != sheet.name]
    told = [f"Took sheet {sheet.name!r}; --sheet picks another ({listing(others)})."] if others else []
    return replace(table, account=[*told, *table.account])


def _merged(sheet: CalamineSheet, rows: Sequence[Cells], is_cropped: bool) -> list[tuple[range, range]]:
    """The rows and columns of each merged cell, as far as they lie in `rows`."""
    top, left = sheet.start if is_cropped and sheet.start else (0, 0)
    height, width = len(rows), len(rows[0]) if rows else 0
    spans = [
        (range(first - top, min(last - top + 1, height)), range(start - left, min(stop - left + 1, width)))
        for (first, start), (last, stop) in sheet.merged_cell_ranges or ()
        if first >= top and start >= left
    ]
    return [span for span in spans if all(span)]


def _require_size(name: str, content: bytes) -> None:
    if zipfile.is_zipfile(packed := io.BytesIO(content)):
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(packed).infolist())
        if unpacked > MOST_BYTES:
            raise InputError(f"{name} unpacks to more than {MOST_BYTES / 1e9:g} GB. Save the one sheet as CSV.")


def _title(name: str, titles: list[str], asked: str) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, start=1)}
    if title := (numbered | {fold(title): title for title in titles}).get(fold(asked)):
        return title
    raise unknown(f"sheet in {name} named", asked, titles)


def _text(cell: object, spelling: Spelling) -> str:
    return number_text(cell).replace(".", spelling.decimal) if isinstance(cell, float) else str(cell).strip()
