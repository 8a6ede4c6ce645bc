"""The options that say how to read a table of oil tests, and the refusal of one that stays unclear."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tractiondiag_core.cli.output import print_note
from tractiondiag_core.errors import FileError
from tractiondiag_core.formats.oil_table import Problem, ReadingOptions, column_option, unit_option
from tractiondiag_core.i18n import _, listed, sentences
from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.indicators import INDICATORS
from tractiondiag_core.workflows.oil_file import OilFile

_MOST_PROBLEMS_SHOWN = 100

TablePath = Annotated[Path, typer.Argument(metavar="FILE", help="A csv, tsv, txt, xlsx, xls or ods file.")]
FluidChoice = Annotated[Fluid | None, typer.Option("--fluid", help="The fluid of rows that name none.")]
Units = Annotated[
    list[str] | None,
    typer.Option("--unit", metavar="KEY=UNIT", help="A column's unit: moisture=mg/kg, tan_delta=percent."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="HEADER=KEY", help='What a column holds: "Gas 1=h2", Notes=ignore.'),
]
Dates = Annotated[Literal["dmy", "mdy"] | None, typer.Option("--dates", help="The order of day and month.")]
DecimalMark = Annotated[Literal[".", ","] | None, typer.Option("--decimal", help="The decimal mark.")]
Dash = Annotated[
    Literal["not_tested", "not_detected"] | None, typer.Option("--dash", help="What a dash in a cell means.")
]
SheetName = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="The workbook's sheet to read.")
]

_FLAGS = {
    "column": "--column HEADER=KEY",
    "dates": "--dates dmy|mdy",
    "decimal": "--decimal .|,",
    "dash": "--dash not_tested|not_detected",
    "fluid": f"--fluid {'|'.join(Fluid)}",
    "sheet": "--sheet NAME",
}


def reading_options(
    fluid: FluidChoice,
    units: Units,
    columns: Columns,
    dates: Dates,
    decimal: DecimalMark,
    dash: Dash,
    sheet: SheetName,
) -> ReadingOptions:
    return ReadingOptions(
        fluid=fluid,
        units=dict(map(unit_option, units or ())),
        columns=dict(map(column_option, columns or ())),
        dates=dates,
        decimal=decimal,
        dash=dash,
        sheet=sheet,
    )


def refuse_problems(file: OilFile) -> None:
    if problems := file.table.problems:
        raise FileError(
            file.path, "\n  ".join([_("It cannot be read as it stands."), *problem_lines(problems)])
        )


def problem_lines(problems: tuple[Problem, ...]) -> list[str]:
    lines = [sentences([problem.message, _remedy(problem)]) for problem in problems[:_MOST_PROBLEMS_SHOWN]]
    if unshown := len(problems) - len(lines):
        lines.append(_("… and {count} more.").format(count=unshown))
    return lines


def _remedy(problem: Problem) -> str:
    if problem.remedy is None:
        return ""
    if problem.remedy == "unit" and problem.key:
        choices = "|".join(unit.key for unit in INDICATORS[problem.key].units)
        flag = f"--unit {problem.key.removesuffix('_mg_l')}={choices}"
    else:
        flag = _FLAGS[problem.remedy]
    return _("Use {option}").format(option=flag)


def print_reading_notes(file: OilFile) -> None:
    if unread := file.unread_columns:
        print_note(_("Columns not read: {names}.").format(names=listed(unread)))
    if skipped := file.table.skipped_rows:
        print_note(_("Rows without a test, skipped: {count}.").format(count=skipped))
    if count := file.samples_without_fluid:
        missing = _("Samples that name no fluid: {count}.").format(count=count)
        print_note(sentences([missing, _("Use {option}").format(option=_FLAGS["fluid"])]))
