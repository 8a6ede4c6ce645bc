"""How near each indicator of a unit stands to being flagged, now and at the test before."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tractiondiag_core.findings import Verdict
from tractiondiag_core.oil.diagnosis import OilDiagnosis
from tractiondiag_core.oil.indicators import INDICATORS


class Margin(NamedTuple):
    """Values as multiples of the first limit that they meet, so that all fluids share one scale."""

    now: float
    before: float
    usual: float  # a running mean, in which each test counts half as much as the next
    is_flagged: bool


Margins = dict[str, Margin]


def running_margins(diagnoses: Sequence[OilDiagnosis]) -> Iterator[Margins]:
    """The margins after each of a unit's tests. An indicator that a test leaves out keeps its last."""
    margins: Margins = {}
    for diagnosis in diagnoses:
        margins = dict(margins)
        for key, check in diagnosis.checks.items():
            threshold = check.limit and (check.limit.watch or check.limit.act)
            if check.reading and threshold and threshold.value and check.verdict is not Verdict.NOT_JUDGED:
                share = check.reading.value / threshold.value
                now = 1 / share if INDICATORS[key].is_minimum else share
                last = margins.get(key) or Margin(now, now, now, False)
                margins[key] = Margin(now, last.now, (now + last.usual) / 2, check.verdict.is_raised)
        yield margins
