"""Finds a baseline law's best gains for a set of scenarios."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from compliant_control.comparison.search import minimize
from compliant_control.control.gains import force_bandwidth
from compliant_control.control.laws.height_loop import BASELINE_GAINS, default_gains
from compliant_control.control.phases import RETRACT
from compliant_control.control.telemetry import row_dtype
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.offline import run_offline
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.recording.tally import Tally
from compliant_control.scenario import Scenario
from compliant_control.scenario.baselines import GEARED_GAINS, RIGID_GAINS, gains_of
from compliant_control.scenario.declare import declaration

SEED = 0
SPAN = 1e-6
"""A gain that may be 0 is searched down to this share of its highest value."""
PATH_WEIGHT = 0.25
"""So halving the path error is worth 19 % more force error."""
GOOD_PATH = 1e-6
"""Metres below which a path error costs nothing."""
FAULT_COST = 100.0
"""Of a run that faults at the very end: more than any error costs."""


def tune(
    law: str, scenarios: Sequence[Scenario], budget: int, tried: Callable[[], None] = lambda: None
) -> dict[str, float]:
    """The gains with the least mean cost, by name.

    It starts from those of the first scenario, for the kind of arm that this turns out to have.
    """
    given = getattr(scenarios[0].control, law)
    first = first_gains(law, scenarios[0])
    ranges = search_ranges(given, first)
    low, high = np.log(list(ranges.values())).T

    def gains(point: Array) -> dict[str, float]:
        return {name: float(f"{x:.3g}") for name, x in zip(ranges, np.exp(point), strict=True)}

    def mean_cost(point: Array, to_beat: float) -> float:
        tried()
        total = 0.0
        trial = replace(given, **gains(point))
        for scenario in scenarios:
            control = replace(scenario.control, law=law, **{law: trial})
            total += cost(replace(scenario, control=control)) / len(scenarios)
            if total > max(to_beat, 0) + FAULT_COST / 2 / len(scenarios):
                break
        return total

    start = np.log([max(first[name], least) for name, (least, _) in ranges.items()])
    return gains(minimize(mean_cost, start, low, high, budget, SEED))


def first_gains(law: str, scenario: Scenario) -> dict[str, float]:
    """Each gain that the law has on the scenario's kind of arm: as given, or by default."""
    given = getattr(scenario.control, law)
    last = _slide(scenario)[1]
    if not scenario.driver.takes_positions:
        geared = bool(last["soft"])
        gains = gains_of(law, given, geared)
        return {name: gains[name] for name in (GEARED_GAINS if geared else RIGID_GAINS)[law]}
    defaults = default_gains(force_bandwidth(scenario), 1 / float(last["stiffness"]))
    usual = dict(zip(BASELINE_GAINS, defaults, strict=True))
    return {name: usual[name] if x is None else x for name, x in asdict(given).items()}


def search_ranges(settings: Any, names: Iterable[str]) -> dict[str, tuple[float, float]]:
    """For each of a law's gains, all that its declaration allows."""
    kinds: dict[str, Any] = {name: declaration(settings, name).kind for name in names}
    return {name: (kind.low or SPAN * kind.high, kind.high) for name, kind in kinds.items()}


def cost(scenario: Scenario) -> float:
    """ln of the force error, plus a part of ln of the path error. A fault costs less if late."""
    figures, last = _slide(scenario)
    if last["phase"] != RETRACT or figures["force_rms_error"] is None:
        return FAULT_COST * (2 - float(last["progress"]))
    straying = max(figures["path_rms_error"] / GOOD_PATH, 1.0)
    return math.log(max(figures["force_rms_error"], 1e-9)) + PATH_WEIGHT * math.log(straying)


class _Over(Exception):
    """The rest of the run is not scored."""


def _slide(scenario: Scenario) -> tuple[dict[str, Any], Any]:
    """The figures of a run up to its retreat or fault, and its last row."""
    dtype = row_dtype(Arm(scenario).size)
    chunks = []

    def keep(rows: Matrix, truth: Matrix) -> None:
        named = rows.view(dtype)[:, 0]
        over = np.flatnonzero(named["phase"] >= RETRACT)
        end = over[0] + 1 if len(over) else len(rows)
        chunks.append((named[:end], truth.view(TRUTH_DTYPE)[:end, 0]))
        if len(over):
            raise _Over

    with suppress(_Over):
        run_offline(scenario, sink=keep)
    rows, truth = (np.concatenate(part) for part in zip(*chunks, strict=True))
    tally = Tally(scenario)
    tally.add(rows, truth)
    return tally.totals().figures, rows[-1]
