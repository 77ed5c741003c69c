"""SPSS and Stata files, with their value labels and declared missing codes."""

import io

from dnml.errors import InputError
from dnml.io.reading import Reading
from dnml.io.spelling import Spelling
from dnml.io.tables.columns import Column
from dnml.io.tables.frames import plain_cells
from dnml.io.tables.table import Table


def parse_statistical(name: str, content: bytes, suffix: str, reading: Reading) -> Table:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(f"Reading {name} needs an extra: pip install 'dnml[spss]'") from None
    read = pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav
    try:
        frame, about = read(io.BytesIO(content), encoding=reading.encoding, output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{name} cannot be read ({error}). Save it again, or as CSV.") from None
    spelling, labels = Spelling(missing=reading.missing), about.variable_value_labels
    described = about.column_names_to_labels
    columns = [
        Column(cells.name, plain_cells(cells), spelling, labels.get(cells.name, {}), described.get(cells.name) or "")
        for cells in frame
    ]
    return Table(name, columns, ["Took the file's value labels, and its declared missing codes as blanks."])
