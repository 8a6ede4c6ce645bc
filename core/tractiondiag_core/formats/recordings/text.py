"""Delimited text, from bare columns of numbers to an oscilloscope's export."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tractiondiag_core.formats.grid import Unreadable
from tractiondiag_core.formats.recordings import refusals
from tractiondiag_core.formats.recordings.decoding import HEAD_BYTES, encoding_of
from tractiondiag_core.formats.recordings.layout import CLOCK, MISSING, NUMBER, Cells, Layout, layout_of
from tractiondiag_core.formats.recordings.tables import VALUES_PER_BATCH, recording_of
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress
from tractiondiag_core.signals.recording import Recording

_SPACES = r"\s+"
_SEPARATORS = ("\t", ";", ",", "|", _SPACES)  # the earlier wins a tie
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?")
_HEAD_LINES = 1500
_TAIL_BYTES = 16_000


@dataclass(frozen=True)
class _Dialect:
    separator: str
    decimal: str = "."

    def cells(self, line: str) -> Cells:
        if self.separator == _SPACES:
            return re.sub(r"\s+(?=[\[(])", "", line).replace('"', "").split()  # a unit stays with its name
        row = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in row]


def read(path: Path, progress: Progress) -> Recording:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        encoding = encoding_of(head)
        file.seek(max(size - _TAIL_BYTES, 0) // 2 * 2)
        tail = _lines(head[:2] * encoding.startswith("utf-16") + file.read(), encoding)
        lines = _lines(head, encoding)[: -1 if size > len(head) else None]
        expected_rows = int(1.2 * size * len(lines) / len(head))
        lines = lines[:_HEAD_LINES]
        if not any(map(str.strip, lines)):
            raise Unreadable(_("The file is empty.")) if size == len(head) else refusals.unsupported()
        dialect = _dialect(lines)
        layout = layout_of([dialect.cells(line) for line in lines])
        _check_last_row([dialect.cells(line) for line in tail[-12:]], layout)
        file.seek(0)
        stream = io.TextIOWrapper(file, encoding, errors="replace")
        # In a single column an empty line is an empty cell, unless the whole file is double-spaced.
        keeps_blanks = len(layout.fields) == 1 and 3 * lines.count("") < len(lines)
        batches = _batches(stream, dialect, layout, keeps_blanks, lambda position: progress(0.95 * position / size))
        return recording_of(batches, layout, expected_rows)


def _lines(data: bytes, encoding: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", data.decode(encoding, errors="replace").lstrip("\ufeff").rstrip("\x1a"))


def _dialect(lines: list[str]) -> _Dialect:
    filled = [line for line in lines if line.strip()]
    sample = filled[max(len(filled) // 2, len(filled) - 50) :]

    def share_of_numbers(separator: str) -> float:
        rows = [_Dialect(separator).cells(line) for line in sample]
        cells = [cell for row in rows for cell in row if cell not in MISSING]
        numbers = sum(bool(NUMBER.fullmatch(cell) or CLOCK.fullmatch(cell)) for cell in cells)
        return numbers / len(cells) if cells and 2 * sum(len(row) > 1 for row in rows) >= len(rows) else 0

    separator = max(_SEPARATORS, key=share_of_numbers)
    if "," not in filled[0] and all(_DECIMAL_COMMA.fullmatch(line.strip()) for line in filled[1:]):
        separator = ";"  # one name above one column with decimal commas
    cells = (cell for line in filled[len(filled) // 2 :] for cell in _Dialect(separator).cells(line))
    return _Dialect(separator, "," if any(map(_DECIMAL_COMMA.fullmatch, cells)) else ".")


def _check_last_row(rows: list[Cells], layout: Layout) -> None:
    """Refuse a last line without a line end that has less than the rows before it."""
    *before, last = rows
    position = layout.fields[-1].position
    ends = [row[position] for row in before if len(row) > position and NUMBER.fullmatch(row[position])]
    if not any(last) or not ends or len(ends) < len(before) - 1 or re.match(r"[^\d.+-]", "".join(last)):
        return
    end = last[position] if len(last) > position else ""
    shapes = {_shape(cell) for cell in ends}
    is_shorter = len(ends) > 8 and len(shapes) == 1 and len(_shape(end)) < len(shapes.pop())
    if end.lower() != "nan" and (is_shorter or not NUMBER.fullmatch(end)):
        raise refusals.truncated()


def _shape(number: str) -> str:
    """What follows the whole digits, which is alike in every row where the format is fixed."""
    return re.sub(r"[\d+-]", "0", number.lstrip("+-0123456789"))


def _batches(
    stream: io.TextIOWrapper, dialect: _Dialect, layout: Layout, keeps_blanks: bool, at_byte: Progress
) -> Iterator[pd.DataFrame]:
    for _line in range(layout.first_row):
        stream.readline()
    positions = [field.position for field in layout.fields]
    has_clock = any(field.is_clock for field in layout.fields)
    with pd.read_csv(
        stream,
        sep=dialect.separator,
        decimal=dialect.decimal,
        header=None,
        names=range(positions[-1] + 1),
        usecols=positions,
        index_col=False,
        skipinitialspace=True,
        skip_blank_lines=not keeps_blanks,
        low_memory=False,
        chunksize=VALUES_PER_BATCH // (len(positions) + 10 * has_clock) + 1,
    ) as reader:
        for batch in reader:
            at_byte(stream.buffer.tell())
            yield batch
