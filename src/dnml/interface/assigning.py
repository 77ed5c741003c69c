"""How a model that was fitted to a table takes a new file."""

from abc import ABC, abstractmethod
from pathlib import Path

from dnml.io.reading import Reading
from dnml.io.tables.choosing import id_column
from dnml.io.tables.columns import Column
from dnml.io.tables.files import read_table
from dnml.io.tables.table import Table
from dnml.report.assignment import Assignment


class TableModel(ABC):
    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        table = read_table(file, reading)
        return self.assign_table(table, id_column(table, id_name)).noting(table.remarks)

    @abstractmethod
    def assign_table(self, table: Table, ids: Column | None) -> Assignment: ...
