"""The parameters that belong to a node rather than to its scenario."""

from dataclasses import dataclass

from compliant_control.scenario.declare import REQUIRED, setting
from compliant_control.scenario.kinds import Flag, Real, Text


@dataclass(frozen=True, kw_only=True)
class NodeOptions:
    """Those that every node has."""

    scenario: str = setting(Text(), REQUIRED, "", "A scenario file, or the name of a shipped one.")
    priority: int = setting(
        Real(0, 99, whole=True), 40, "", "SCHED_FIFO priority of the loop; 0 asks for none."
    )
    trace: str | None = setting(Text(), None, "", "A new file, to be given a row for each cycle.")


@dataclass(frozen=True, kw_only=True)
class PlantOptions(NodeOptions):
    """Those of plant_node."""

    record: str | None = setting(
        Text(), None, "", "The controller's `record`, to add the truth to it."
    )
    active: bool = setting(
        Flag(), True, "", "Start with the commanded controller active, and not the holding one."
    )


@dataclass(frozen=True, kw_only=True)
class CommandingOptions(NodeOptions):
    """Those of the two nodes that command an arm."""

    claim_after: float = setting(
        Real(0, 60), 3.0, "s", "How long after its start it listens for another node on its arm."
    )


@dataclass(frozen=True, kw_only=True)
class ControllerOptions(CommandingOptions):
    """Those of controller_node."""

    record: str | None = setting(
        Text(), None, "", "A new folder, to be given a recording of the run."
    )
    autostart: bool = setting(
        Flag(), False, "", "Start the task at once, instead of holding still."
    )
    exit_when_done: bool = setting(
        Flag(), False, "", "Exit once the task is done, or has faulted and the arm is at rest."
    )
    activate: bool = setting(
        Flag(), True, "", "Configure and activate by itself, with no lifecycle manager."
    )
    dry_run: bool = setting(Flag(), False, "", "Compute everything, and command nothing.")
    require_guard: bool = setting(
        Flag(), False, "", "Send no first command, and run no job, without a guard."
    )
    fault_folder: str | None = setting(
        Text(), None, "", "Where the cycles before a fault go. Default: in the ROS log directory."
    )
