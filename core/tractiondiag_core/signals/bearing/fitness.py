"""Whether a record is fit to judge a bearing by."""

from tractiondiag_core.signals.bearing.geometry import Orders
from tractiondiag_core.signals.bearing.steadiness import change_in_speed, change_in_tones
from tractiondiag_core.signals.quality import Flaw, FlawKind, sensor_flaws
from tractiondiag_core.signals.recording import Channel

FEWEST_TURNS = 8  # three of the cage; with fewer, the shaft's lines cannot be told from the bearing's
SHORTEST_S = 0.2
LOWEST_RATE_HZ = 2000.0  # below it, the resonances that impacts ring are not recorded
SAMPLES_PER_IMPACT = 6  # for three harmonics
STEADY = 0.05
BEARABLE_LOSS = 0.25  # share of the samples that may be missing or stuck

_LOSSES = (FlawKind.MISSING, FlawKind.STUCK)


def fastest_order(orders: Orders) -> float:
    return max(orders.bpfi, orders.bpfo, 2 * orders.bsf)


def flaws_of(channel: Channel, rpm: float | None, orders: Orders | None, speed: Channel | None) -> tuple[Flaw, ...]:
    """The gravest first."""
    flaws = sensor_flaws(channel)
    losses = sorted((flaw for flaw in flaws if flaw.kind in _LOSSES), key=lambda flaw: -flaw.amount)
    others = [flaw for flaw in flaws if flaw.kind not in _LOSSES]
    others += [Flaw(kind, channel.name, amount) for kind, amount in _shortfalls(channel, rpm, orders).items()]
    if not are_bearable(tuple(losses)):
        return (*losses, *others)
    return (*(others or _unsteadiness(channel, speed)), *losses)


def are_bearable(flaws: tuple[Flaw, ...]) -> bool:
    return all(flaw.kind in _LOSSES for flaw in flaws) and sum(flaw.amount for flaw in flaws) <= BEARABLE_LOSS


def _shortfalls(channel: Channel, rpm: float | None, orders: Orders | None) -> dict[FlawKind, float]:
    if not channel.rate_hz:
        return {FlawKind.NO_RATE: 0.0}
    if rpm == 0:
        return {FlawKind.STANDSTILL: 0.0}
    needed_s = max(SHORTEST_S, FEWEST_TURNS * 60 / rpm if rpm else 0)
    needed_hz = max(LOWEST_RATE_HZ, SAMPLES_PER_IMPACT * fastest_order(orders) * rpm / 60 if rpm and orders else 0)
    shortfalls = {}
    if channel.rate_hz < needed_hz:
        shortfalls[FlawKind.RATE_TOO_LOW] = needed_hz
    if len(channel.values) + 1 < needed_s * channel.rate_hz:
        shortfalls[FlawKind.TOO_SHORT] = needed_s
    return shortfalls


def _unsteadiness(channel: Channel, speed: Channel | None) -> list[Flaw]:
    """A recorded speed is believed before the tones."""
    change = change_in_speed(speed.values) if speed else None
    if change is None:
        change = change_in_tones(channel.values, channel.rate_hz or 0)
    return [Flaw(FlawKind.UNSTEADY_SPEED, channel.name, change)] if change > STEADY else []
