"""The built-in gas model: the type of fault behind the gases in mineral oil."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from tractiondiag_core.oil.fault_estimate import MAIN_TYPE_OF, MAIN_TYPES, FaultEstimate, HeldOutAccuracy


@cache
def _parameters() -> Any:
    return json.loads((files("tractiondiag_resources") / "gas_model.json").read_bytes())


def _probabilities(model: Any, sample: Mapping[str, float]) -> dict[str, float] | None:
    if any(gas not in sample for gas in model["gases"]):
        return None
    scores = np.log([sample[gas] + 0.5 for gas in model["gases"]]) @ model["weights"] + model["bias"]
    odds = np.exp(scores - scores.max())
    return dict(zip(model["faults"], (odds / odds.sum()).round(4).tolist(), strict=True))


def _estimate(sample: Mapping[str, float]) -> FaultEstimate | None:
    if subtypes := _probabilities(_parameters()["five"], sample):
        main = {m: round(sum(p for s, p in subtypes.items() if MAIN_TYPE_OF[s] == m), 4) for m in MAIN_TYPES}
        return FaultEstimate(max(subtypes, key=subtypes.__getitem__), main, subtypes)
    if main_types := _probabilities(_parameters()["three"], sample):
        return FaultEstimate(max(main_types, key=main_types.__getitem__), main_types, None)
    return None


def estimate_faults(gases: Sequence[Mapping[str, float]]) -> list[FaultEstimate | None]:
    return [_estimate(sample) for sample in gases]


def model_name() -> str:
    return "gas-0"


def held_out_accuracy() -> HeldOutAccuracy:
    return HeldOutAccuracy(**_parameters()["held_out"])
