"""A laboratory's table as oil samples. Whatever is ambiguous becomes a `Problem`; nothing is guessed."""

from tractiondiag_core.formats.oil_table.fields import TICKED, field_labels
from tractiondiag_core.formats.oil_table.options import IGNORE, ReadingOptions, column_option, unit_option
from tractiondiag_core.formats.oil_table.reader import read_oil_table
from tractiondiag_core.formats.oil_table.table import Column, OilTable, Problem

__all__ = [
    "IGNORE",
    "TICKED",
    "Column",
    "OilTable",
    "Problem",
    "ReadingOptions",
    "column_option",
    "field_labels",
    "read_oil_table",
    "unit_option",
]
