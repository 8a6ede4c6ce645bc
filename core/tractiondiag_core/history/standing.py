"""Where a unit stands, as the Overview shows it."""

import datetime

from msgspec import Struct, field

from tractiondiag_core.findings import Verdict
from tractiondiag_core.history.records import Component
from tractiondiag_core.oil.advice import Step
from tractiondiag_core.oil.diagnosis import Concerns
from tractiondiag_core.oil.forecast import Forecast
from tractiondiag_core.oil.margins import Margins
from tractiondiag_core.signals.judgement import Judgement


class Status(Struct, frozen=True, omit_defaults=True, gc=False):
    component: Component
    verdict: Verdict = Verdict.NOT_JUDGED
    test_key: str = ""  # of the test that decides
    tested: datetime.date | None = None
    due: datetime.date | None = None
    concerns: Concerns = Concerns()
    is_overridden: bool = False
    has_later_tests: bool = False  # which did not repeat what was wrong
    has_future_test: bool = False
    is_outdated: bool = False  # the history has changed the deciding test's rates since it was issued
    steps: tuple[Step, ...] = ()
    signal: Judgement | None = None  # where a recording decides, and no oil test
    forecast: Forecast | None = None
    latest: dict[str, float] = field(default_factory=dict)  # of the seven indicators
    margins: Margins = field(default_factory=dict)
    outlook: dict[str, float] = field(default_factory=dict)  # coming flags; added on reading, and not stored

    def days_overdue(self, today: datetime.date) -> int:
        return max((today - self.due).days, 0) if self.due else 0

    @property
    def is_worsening(self) -> bool:
        return bool(self.concerns.rising or self.forecast or self.outlook)
