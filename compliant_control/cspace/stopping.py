"""The check's rule that the margin watched at run time lets the arm follow its course."""

from compliant_control.control.gains import make_gains
from compliant_control.control.supervision.margin import smallest_gap, stopping_time
from compliant_control.cspace.course import Station
from compliant_control.cspace.cover import Cover
from compliant_control.cspace.demands import Demands
from compliant_control.cspace.findings import Finding, finding
from compliant_control.cspace.room import TRACKING
from compliant_control.kernels import bind
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import make_dynamics
from compliant_control.scenario import Scenario


def room_to_stop(
    scenario: Scenario, arm: Arm, stations: list[Station], demands: Demands | None
) -> list[Finding]:
    """The first place where the fault `obstacle` would latch, though nothing touches."""
    if not scenario.obstacles:
        return []
    margin = Cover(scenario, arm).margin(scenario.obstacles)
    state, evaluate = make_dynamics(arm)
    gap = bind(smallest_gap, margin, state, stopping_time(margin, make_gains(scenario).motion))
    directions = (1, -1) if scenario.path.laps > 1 else (1,)
    sliding = zip(demands.stations, demands.velocities, strict=True) if demands else ()
    moving = [(station, direction * v) for station, v in sliding for direction in directions]
    for station, v in [*moving, *((station, 0 * station.q) for station in stations)]:
        state.q[:] = station.q
        state.v[:] = v
        evaluate()
        if gap() < margin.least + TRACKING:
            name = list(scenario.obstacles)[margin.nearest]
            what = f"the arm passes the obstacle {name} with too little room to stop"
            mend = f"Move the obstacle {name} or the path, or lower path.speed."
            return [finding("collision", station.place, what, mend)]
    return []
