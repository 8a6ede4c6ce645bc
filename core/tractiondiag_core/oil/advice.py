"""What to do next, and how soon to test again."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from tractiondiag_core.findings import Verdict
from tractiondiag_core.oil.checks import Check
from tractiondiag_core.oil.hydrocarbons import Total
from tractiondiag_core.oil.indicators import CARBON_OXIDES, FAULT_GASES, KEY_GASES, QUALITY
from tractiondiag_core.oil.limits import RetestDays
from tractiondiag_core.oil.sample import Sample

_GASES = frozenset(FAULT_GASES + CARBON_OXIDES)


class Step(StrEnum):
    RESAMPLE_NOW = "resample_now"
    RESAMPLE = "resample"
    DRY_OIL = "dry_oil"
    RENEW_OIL = "renew_oil"
    REFER_OIL = "refer_oil"
    WATCH_CLOSELY = "watch_closely"
    WATCH_GASES = "watch_gases"
    WATCH_QUALITY = "watch_quality"
    TEST_FIVE_GASES = "test_five_gases"
    NAME_FLUID = "name_fluid"
    COMPLETE_TEST = "complete_test"
    MEASURE_FINER = "measure_finer"
    CHECK_TOTAL = "check_total"
    INSPECT = "inspect"
    ROUTINE = "routine"


def next_steps(sample: Sample, checks: Mapping[str, Check], total: Total, rising: Sequence[str]) -> tuple[Step, ...]:
    """The most pressing step comes first."""
    act = {key for key, check in checks.items() if check.verdict is Verdict.ACT}
    watch = {key for key, check in checks.items() if check.verdict is Verdict.WATCH}.union(rising)
    steps = _remedies(act, watch, bool(rising)) if act or watch else []
    if Step.WATCH_QUALITY in steps and any(_is_far_past_its_only_limit(checks[key]) for key in QUALITY):
        steps[steps.index(Step.WATCH_QUALITY)] = Step.REFER_OIL
    if not (act | watch).isdisjoint(FAULT_GASES) and not total.is_complete:
        steps.append(Step.TEST_FIVE_GASES)
    if sample.fluid is None:
        steps.append(Step.NAME_FLUID)
    if any(checks[key].reading is None for key in KEY_GASES):
        steps.append(Step.COMPLETE_TEST)
    if any(check.is_undecided for check in checks.values()):
        steps.append(Step.MEASURE_FINER)
    if total.is_contradictory:
        steps.append(Step.CHECK_TOTAL)
    return tuple(steps) or (Step.ROUTINE,)


def _is_far_past_its_only_limit(check: Check) -> bool:
    """Where a fluid has no Act limit, a value that would be Act in its nearest fluid still needs haste."""
    if not (check.verdict is Verdict.WATCH and check.reading and check.limit and check.limit.watch) or check.limit.act:
        return False
    value, watch = check.reading.value, check.limit.watch.value
    return value < 0.875 * watch or value > 1.5 * watch


def _remedies(act: set[str], watch: set[str], is_rising: bool) -> list[Step]:
    steps = []
    if act & _GASES:
        steps.append(Step.RESAMPLE_NOW if is_rising or "c2h2" in act else Step.RESAMPLE)
    if act & {"bv_kv", "moisture_mg_l"}:
        steps.append(Step.DRY_OIL)
    if act & {"acid_mg_koh_g", "tan_delta"}:
        steps.append(Step.RENEW_OIL)
    if watch & _GASES and not act & _GASES:
        steps.append(Step.WATCH_CLOSELY if is_rising or "c2h2" in watch else Step.WATCH_GASES)
    if watch.intersection(QUALITY) and act.isdisjoint(QUALITY):
        steps.append(Step.WATCH_QUALITY)
    return steps


def retest_days(verdict: Verdict, steps: tuple[Step, ...], days: RetestDays) -> int:
    if Step.RESAMPLE_NOW in steps:
        return days.urgent
    if verdict is Verdict.ACT or Step.REFER_OIL in steps:
        return days.act
    if steps == (Step.ROUTINE,):
        return days.normal
    # A test that left something open is repeated as soon as a close watch would be.
    return days.watch if set(steps) <= {Step.WATCH_GASES, Step.WATCH_QUALITY, Step.INSPECT} else days.watch_closely
