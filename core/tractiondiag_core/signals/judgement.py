"""The physical diagnosis of a recording, and any trained model's opinion beside it."""

from enum import StrEnum

from msgspec import Struct

from tractiondiag_core.findings import Verdict, worst
from tractiondiag_core.i18n import _, listed, sentences
from tractiondiag_core.signals.bearing import wording as bearing_wording
from tractiondiag_core.signals.bearing.diagnosis import BearingDiagnosis, BearingFault
from tractiondiag_core.signals.drive import wording as drive_wording
from tractiondiag_core.signals.drive.diagnosis import DriveDiagnosis, DriveFault, Finding

SignalDiagnosis = BearingDiagnosis | DriveDiagnosis

_MODEL_RETEST_DAYS = 30


class Refusal(StrEnum):
    EXAMPLE_MODEL = "example_model"
    OTHER_CHANNELS = "other_channels"
    OTHER_UNITS = "other_units"
    RATE_TOO_LOW = "rate_too_low"
    NEEDS_BEARING = "needs_bearing"
    FLAWED = "flawed"
    TOO_SHORT = "too_short"
    UNLIKE = "unlike"


class SignalOpinion(Struct, frozen=True, omit_defaults=True):
    model: str
    sensitivity: float
    specificity: float
    declined: Refusal | None = None
    needs: str = ""  # the channels, units or rate that a declined recording would need
    fault: str | None = None  # in the depot's own word
    windows: int = 0
    flagged: int = 0


class Judgement(Struct, frozen=True, omit_defaults=True):
    """A model may raise the verdict to Watch, and never lowers it."""

    diagnosis: SignalDiagnosis
    opinion: SignalOpinion | None = None

    @property
    def verdict(self) -> Verdict:
        return worst([self.diagnosis.verdict, Verdict.WATCH]) if self._model_fault else self.diagnosis.verdict

    @property
    def finding(self) -> str:
        diagnosis, fault = self.diagnosis, self._model_fault
        own = (
            drive_wording.finding(diagnosis)
            if isinstance(diagnosis, DriveDiagnosis)
            else bearing_wording.finding(diagnosis)
        )
        if not fault:
            return own
        fault = fault_words(fault)
        if diagnosis.verdict is Verdict.NORMAL:
            return _("The depot's model finds “{fault}”, although the physical checks find nothing.").format(
                fault=fault
            )
        return sentences(
            [own, _("Of the faults that the depot's model knows, “{fault}” fits best.").format(fault=fault)]
        )

    @property
    def next_step(self) -> str:
        diagnosis = self.diagnosis
        own = (
            drive_wording.next_step(diagnosis)
            if isinstance(diagnosis, DriveDiagnosis)
            else bearing_wording.next_step(diagnosis)
        )
        if not self._rests_on_model:
            return own
        inspect = _("Inspect for what the depot's model finds, and record the result.")
        return inspect if diagnosis.verdict is Verdict.NORMAL else sentences([inspect, own])

    @property
    def retest_days(self) -> int:
        """0 for now."""
        return (
            min(self.diagnosis.retest_days, _MODEL_RETEST_DAYS) if self._rests_on_model else self.diagnosis.retest_days
        )

    @property
    def _model_fault(self) -> str | None:
        return self.opinion.fault if self.opinion else None

    @property
    def _rests_on_model(self) -> bool:
        return self.verdict is not self.diagnosis.verdict


def fault_words(label: str) -> str:
    """The depot's own words stay as they are, and the program's codes, as sheets have them, are spelt out."""
    return listed(map(_spelt_out, label.split(";")))


def _spelt_out(code: str) -> str:
    kind, _colon, part = code.partition(":")
    if code in tuple(BearingFault):
        return bearing_wording.fault_name(BearingFault(code))
    if kind in tuple(DriveFault) and (part or kind == DriveFault.DC_LINK_IMBALANCE):
        return drive_wording.title(Finding(DriveFault(kind), part, Verdict.WATCH, 0, None))
    return code
