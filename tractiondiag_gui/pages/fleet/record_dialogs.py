"""Describing a unit, and recording what happened to it."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from tractiondiag_core.history.edits import add_event, save_component
from tractiondiag_core.history.records import Component, ComponentKind, Event, EventKind, Place
from tractiondiag_core.history.workspace import Workspace
from tractiondiag_core.i18n import _
from tractiondiag_core.numbers import plain
from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.gassing import parse_oil_mass
from tractiondiag_gui.dialogs.base import EditDialog
from tractiondiag_gui.session import Session
from tractiondiag_gui.widgets.controls import Choice, field, fields, framed, muted
from tractiondiag_gui.widgets.date_field import DateField


class PlaceFields(QWidget):
    def __init__(self, place: Place) -> None:
        super().__init__()
        self.trainset, self.car = QLineEdit(place.trainset, maxLength=60), QLineEdit(place.car, maxLength=20)
        self.setLayout(fields({_("Trainset"): self.trainset, _("Car"): self.car}))

    def value(self) -> Place:
        return Place(self.trainset.text().strip(), self.car.text().strip())


class ComponentDialog(EditDialog):
    def __init__(self, parent: QWidget, session: Session, component: Component | None = None) -> None:
        super().__init__(parent, session, _("Edit the unit") if component else _("Add a unit"))
        self._is_new = component is None
        component = component or Component("")
        self._bearing = component.bearing
        self.serial = QLineEdit(component.serial, maxLength=80)
        self.serial.setEnabled(self._is_new)  # the history hangs on it
        self.kind = Choice({kind: kind.label for kind in ComponentKind}, component.kind)
        self.place = PlaceFields(component.place)
        self.fluid = Choice({fluid: fluid.label for fluid in Fluid}, component.fluid, _("From the nameplate…"))
        self.oil_mass = QLineEdit(plain(component.oil_mass_kg) if component.oil_mass_kg else "", maxLength=12)
        self._oil = framed(fields({_("Fluid"): self.fluid, _("Oil mass (kg)"): self.oil_mass}))
        self.is_retired = QCheckBox(_("Out of service: leave it off the Overview"))
        self.is_retired.setChecked(component.is_retired)
        self.kind.on_chosen(lambda kind: self._oil.setVisible(kind is ComponentKind.TRANSFORMER))
        self.lay_out(
            fields({_("Serial number"): self.serial, _("Kind"): self.kind}), self.place, self._oil, self.is_retired
        )
        self._oil.setVisible(component.kind is ComponentKind.TRANSFORMER)

    def saving(self) -> Callable[[Workspace], str]:
        has_oil, mass = self.kind.value() is ComponentKind.TRANSFORMER, self.oil_mass.text().strip()
        component = Component(
            self.serial.text().strip(),
            self.kind.value(),
            self.place.value(),
            self.fluid.value() if has_oil else None,
            parse_oil_mass(mass) if has_oil and mass else None,
            self.is_retired.isChecked(),
            self._bearing,
        )
        return lambda workspace: save_component(workspace, component, self._is_new)


class EventDialog(EditDialog):
    def __init__(self, parent: QWidget, session: Session, component: Component) -> None:
        super().__init__(parent, session, _("Add an event for {serial}").format(serial=component.serial))
        self._serial = component.serial
        kinds = [kind for kind in EventKind if component.kind is ComponentKind.TRANSFORMER or not kind.resets_gases]
        self.kind = Choice({kind: kind.label for kind in kinds}, kinds[0]).on_chosen(self._adapt)
        self.date = DateField()
        self.place = PlaceFields(component.place)
        self.note = QLineEdit(maxLength=300)
        self._effect = muted(
            _("No gassing rate is taken across this date. A saved test that has such a rate is diagnosed again."),
            wrap=True,
        )
        self.lay_out(
            fields({_("Event"): self.kind, _("Date"): self.date}), self.place, field(_("Note"), self.note), self._effect
        )
        self._adapt(kinds[0])

    def _adapt(self, kind: EventKind) -> None:
        self.place.setVisible(kind is EventKind.MOVE)
        self._effect.setVisible(kind.resets_gases)

    def saving(self) -> Callable[[Workspace], str]:
        place = self.place.value() if self.kind.value() is EventKind.MOVE else Place()
        event = Event(self._serial, self.date.value(), self.kind.value(), self.note.text().strip(), place)
        return lambda workspace: add_event(workspace, event)
