"""Reports that list the tests downwards, with one sample in each column."""

import re
from dataclasses import replace
from itertools import zip_longest

from tractiondiag_core.formats.grid import Row, Sheet, cell_text
from tractiondiag_core.formats.oil_table.blocks import Block, field_keys, filled, indicator_keys, series_of
from tractiondiag_core.formats.oil_table.dates import looks_like_date
from tractiondiag_core.formats.oil_table.facts import with_facts
from tractiondiag_core.formats.oil_table.fields import IGNORE, TEXT_FIELDS, squashed
from tractiondiag_core.formats.oil_table.headers import Meaning, understand
from tractiondiag_core.formats.oil_table.notes import is_note, is_result, is_units_row

_CORNER = re.compile(
    r"(?:(?:试验|检测|化验|分析|检验|测试)?项目(?:名称)?|气体|组分|参数|指标|名称|"
    r"(?:test|item|parameter|component|analyte|gas|gase)s?|property|properties|description)+"
)
_SEARCHED_COLUMNS = 30


def label_column(rows: list[Row]) -> int | None:
    """The column of test names, if it holds more of them than any row does."""
    columns = list(zip_longest(*(row[:_SEARCHED_COLUMNS] for row in rows), fillvalue=""))
    down = [(len(indicator_keys(column)), len(field_keys(column))) for column in columns]
    across = max((len(indicator_keys(row)), len(field_keys(row))) for row in rows)
    return down.index(max(down)) if max(down) > across and max(down)[0] else None


def sideways_block(sheet: Sheet, labels: int) -> Block:
    rows = filled(sheet.rows, ())
    inside = _table_rows(rows, labels)
    lines = _turned(sheet, rows, inside)
    head, numbers = _sorted_lines(lines, labels)
    series = series_of(head, [lines[number - 1] for number in numbers], [str(i + 1) for i in inside])
    if _is_corner(rows[inside[0]], labels) and series:
        is_dated = all(map(looks_like_date, series[0].cells))
        series[0] = replace(series[0], meaning=Meaning("date", rank=9) if is_dated else Meaning(IGNORE))
    taken = set(inside)
    outside = ((index + 1, row) for index, row in enumerate(rows) if index not in taken)
    return with_facts([Block(sheet, series, numbers, in_columns=True)], outside)[0]


def _table_rows(rows: list[Row], labels: int) -> list[int]:
    """From the row of column titles to the last result, then any others with a value for each sample."""
    tests = [index for index, row in enumerate(rows) if indicator_keys([row[labels]])]
    top = _top_row(rows, labels, tests[0])
    bottom = tests[-1] + 1
    while bottom < len(rows) and _is_further_test(rows[bottom], labels):
        bottom += 1
    others = (*range(top), *range(bottom, len(rows)))
    return [*range(top, bottom), *(index for index in others if _lists_a_field(rows[index], labels))]


def _top_row(rows: list[Row], labels: int, first_test: int) -> int:
    corners = (index for index in reversed(range(first_test)) if _is_corner(rows[index], labels))
    top = next(corners, first_test)
    if top == first_test:
        while top and (values := _values(rows[top - 1], labels)) and not _opens_facts(rows[top - 1], values):
            top -= 1
    return top


def _values(row: Row, labels: int) -> Row:
    return [cell for cell in row[labels + 1 :] if cell != ""]


def _opens_facts(row: Row, values: Row) -> bool:
    has_colon = any(cell_text(cell).endswith((":", "：")) for cell in row)
    return has_colon or bool(field_keys(values) & TEXT_FIELDS.keys() - {"unit"})


def _is_corner(row: Row, labels: int) -> bool:
    titles = {squashed(cell_text(cell)) for cell in _values(row, labels)}
    corner = squashed(cell_text(row[labels]))
    return bool(titles and (_CORNER.fullmatch(corner) or titles & {"result", "结果", "试验结果", "实测值"}))


def _is_further_test(row: Row, labels: int) -> bool:
    return row[labels] != "" and not field_keys([row[labels]]) and any(map(is_result, _values(row, labels)))


def _lists_a_field(row: Row, labels: int) -> bool:
    values = _values(row, labels)
    is_field = understand(cell_text(row[labels])).key in TEXT_FIELDS
    has_labels = field_keys(values) or any(re.search("[:：](?!\\d\\d)", cell_text(cell)) for cell in values)
    return is_field and len(values) > 1 and not has_labels


def _turned(sheet: Sheet, rows: list[Row], inside: list[int]) -> list[Row]:
    position = {index: place for place, index in enumerate(inside)}
    merges = [
        ((left, position[top]), (right, position[top] + bottom - top))
        for (top, left), (bottom, right) in sheet.merges
        if top in position
    ]
    return filled(list(zip(*(rows[index] for index in inside), strict=True)), merges)


def _sorted_lines(lines: list[Row], labels: int) -> tuple[list[Row], list[int]]:
    """The sheet's columns that describe the tests, and the numbers of those that are samples."""
    tests = {place for place, label in enumerate(lines[labels]) if indicator_keys([label])}
    head, numbers = [lines[labels]], []
    if labels and not any(map(is_result, lines[labels - 1])):
        head.insert(0, lines[labels - 1])
    for index, line in enumerate(lines[labels + 1 :], labels + 1):
        results = [line[place] for place in tests]
        if is_units_row(results) or indicator_keys(results):
            head.append([cell if place in tests else "" for place, cell in enumerate(line)])
        elif any(cell != "" for cell in line[1:]) and not is_note(line, tests, None):
            numbers.append(index + 1)
    return head, numbers
