"""The models that find fault phenomena: training, choosing and exchanging them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from tractiondiag_core.files import file_name
from tractiondiag_core.findings import Verdict
from tractiondiag_core.formats.model_file import SUFFIX
from tractiondiag_core.formats.oil_models import read_depot_model, write_depot_model
from tractiondiag_core.formats.oil_table import ReadingOptions
from tractiondiag_core.formats.sheets import SUFFIXES
from tractiondiag_core.history.workspace import Workspace
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress
from tractiondiag_core.reports.comparison_report import comparison_sections
from tractiondiag_core.reports.content import Section, Text
from tractiondiag_core.reports.model_report import association_sections, model_report
from tractiondiag_core.workflows import models
from tractiondiag_core.workflows.exports import report_export
from tractiondiag_core.workflows.importing import open_for_import
from tractiondiag_core.workflows.oil_file import OilFile
from tractiondiag_gui.dialogs.files import ask_file_to_open, save_as
from tractiondiag_gui.dialogs.reading import ReadingDialog
from tractiondiag_gui.page import Page
from tractiondiag_gui.pages.models import jobs
from tractiondiag_gui.pages.models.model_view import ModelView, OpenModel
from tractiondiag_gui.widgets.controls import button, card, framed, row
from tractiondiag_gui.widgets.item_table import ItemColumn, ItemTable
from tractiondiag_gui.widgets.tiles import ChoiceTile, welcome


class PhenomenaModels(QStackedWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._session = page, page.session
        self._opened: OpenModel | None = None
        self._wanted: Path | None = None
        self._comparisons: dict[Path, tuple[Section, ...]] = {}
        self.list = ItemTable([ItemColumn(_("Model"), _list_cell)])
        self.list.picked.connect(self._open)
        self._use = button("", self._toggle_use)
        more = QMenu()
        more.addAction(_("Export for another laptop…"), self._export)
        more.addAction(_("Delete"), self._ask_to_delete)
        buttons = (self._use, button(_("Report…"), self._report, "file-document-outline"), button(_("More"), more))
        self.view = ModelView(buttons, button(_("Run the comparison"), self._compare, "play-outline"))
        self.view.setEnabled(False)
        starts = (
            button(_("Train on the records"), self._train_on_workspace, kind="primary"),
            button(_("Train on a file…"), self._ask_for_records),
            button(_("Import a model…"), self._import),
        )
        left = card((self.list, 1), *starts, margins=8)
        left.setFixedWidth(220)
        for view in (QWidget(), self._welcome(), framed(row(left, (self.view, 1), spacing=14))):
            self.addWidget(view)

    def reload(self) -> None:
        self._page.load(models.shelved_models, self._show_list)

    def _welcome(self) -> QWidget:
        self.choices = (
            ChoiceTile(
                _("Train on the records"),
                _("The saved tests whose findings have been recorded."),
                "database-outline",
                self._train_on_workspace,
            ),
            ChoiceTile(
                _("Train on a file…"),
                _("A ledger with its fault phenomena, as a list or as one column each."),
                "file-table-outline",
                self._ask_for_records,
            ),
            ChoiceTile(
                _("Import a model…"), _("One that was trained on another laptop."), "tray-arrow-down", self._import
            ),
        )
        purpose = _(
            "A model learns from your own records which faults an oil test points to, and what repair followed."
        )
        return welcome(_("No model yet"), purpose, self.choices)

    @property
    def opened(self) -> OpenModel:
        assert self._opened, "a model's buttons are disabled while there is none"
        return self._opened

    def _show_list(self, shelved: list[models.Shelved]) -> None:
        self.setCurrentIndex(2 if shelved else 1)
        self.list.set_items(shelved)
        self.list.select(lambda each: each.path == self._wanted)

    def _open(self, shelved: models.Shelved) -> None:
        def read(workspace: Workspace) -> OpenModel:
            model = read_depot_model(shelved.path)
            return OpenModel(shelved, model, association_sections(model))

        self._wanted = shelved.path
        self._page.load(read, self._show)

    def _show(self, opened: OpenModel) -> None:
        self._opened = opened
        self._use.setText(_("Stop using") if opened.shelved.is_in_use else _("Use this model"))
        self.view.display(opened, self._comparisons.get(opened.shelved.path, ()))
        self.view.setEnabled(True)

    def _train_on_workspace(self) -> None:
        session = self._session
        self._page.activity.run(
            _("Training…"), lambda progress: jobs.train_on_workspace(session.workspace, progress), self._added
        )

    def _ask_for_records(self) -> None:
        def read(path: Path, progress: Progress) -> OilFile:
            file = open_for_import(self._session.workspace, path, ReadingOptions(), progress)
            return file.with_ticked_columns_as_findings()

        if path := ask_file_to_open(self, self._session, _("Tables of oil tests"), SUFFIXES):
            self._page.activity.run(_("Reading {name}…").format(name=path.name), partial(read, path), self._check_file)

    def _check_file(self, file: OilFile) -> None:
        if file.has_open_questions or file.bad_row_count or file.is_blank_unclear or not file.has_findings:
            dialog = ReadingDialog(self._page, file, "train")
            dialog.settled.connect(self._train_on_file)
            dialog.open()
        else:
            self._train_on_file(file)

    def _train_on_file(self, file: OilFile) -> None:
        def work(progress: Progress) -> Path:
            return models.shelve(self._session.workspace, jobs.train_on_file(file, file.path.stem, progress))

        self._page.activity.run(_("Training…"), work, self._added)

    def _import(self) -> None:
        if path := ask_file_to_open(self, self._session, _("Models"), [SUFFIX]):
            self._page.activity.run(
                _("Reading…"), lambda progress: models.import_model(self._session.workspace, path), self._added
            )

    def _added(self, path: Path) -> None:
        self._wanted = path
        is_in_use = models.path_in_use(self._session.workspace) == path
        self._session.announce(
            _("The model is now in use on the Oil test page.")
            if is_in_use
            else _("The model is kept, but is not in use.")
        )

    def _toggle_use(self) -> None:
        shelved = self.opened.shelved
        path = None if shelved.is_in_use else shelved.path
        done = (
            _("The model is now in use on the Oil test page.") if path else _("The model is kept, but is not in use.")
        )
        self._page.change(lambda workspace, progress: models.use_model(workspace, path), done)

    def _compare(self) -> None:
        shelved, model, _associations = self.opened

        def done(sections: tuple[Section, ...]) -> None:
            self._comparisons[shelved.path] = sections
            self._show(self.opened)

        self._page.activity.run(
            _("Comparing methods…"), lambda progress: comparison_sections(jobs.compare_on(model, progress)), done
        )

    def _report(self) -> None:
        comparison = self._comparisons.get(self.opened.shelved.path, ())
        self._page.preview(report_export(model_report(self.opened.model, comparison)))

    def _export(self) -> None:
        model = self.opened.model
        name = file_name(_("Model"), model.card.name) + SUFFIX
        save_as(self._page.activity, self._session, name, lambda path, progress: write_depot_model(path, model))

    def _ask_to_delete(self) -> None:
        path, name = self.opened.shelved.path, self.opened.model.card.name

        def delete() -> None:
            self._comparisons.pop(path, None)
            self._page.change(
                lambda workspace, progress: models.discard_model(workspace, path), _("The model was deleted.")
            )

        self._page.activity.ask(_("Delete the model {name}?").format(name=name), (_("Delete"), delete))


def _list_cell(shelved: models.Shelved) -> Text:
    if shelved.is_in_use:
        return Text(shelved.card.name, verdict=Verdict.NORMAL, hint=_("In use"))
    return Text(shelved.card.name)
