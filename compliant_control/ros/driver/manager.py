"""ros2_control's controller_manager: which of its controllers has the arm, and the switch."""

from collections.abc import Sequence
from typing import Any

from rclpy.node import Node

from compliant_control.errors import Refused, suggest
from compliant_control.ros.driver.topics import confined
from compliant_control.ros.runtime.wire import BlockingClient
from compliant_control.scenario.driver import DriverSettings

STRICT = 2
"""The strictness at which a switch is made whole or not at all."""
LIST_PATIENCE = 0.5
SWITCH_PATIENCE = 3.0
"""Seconds that an answer is waited for. The manager itself gives up a switch after one."""


def service_types() -> Any:
    """The module controller_manager_msgs.srv, or None where it is not installed."""
    try:
        from controller_manager_msgs import srv
    except ImportError:
        return None
    return srv


def why_unmanaged(driver: DriverSettings) -> str | None:
    """What keeps a node from asking a manager at all, and the fix."""
    if driver.controller is None:
        return "Set driver.controller and driver.holding_controller, if the driver is ros2_control."
    if service_types() is None:
        return "Install controller_manager_msgs, and source it."
    return None


def is_managed(driver: DriverSettings) -> bool:
    """Whether a node asks a manager."""
    return why_unmanaged(driver) is None


class Manager:
    """Its calls wait for the answer, and one thread at a time may make them. Any may read."""

    def __init__(
        self, node: Node, driver: DriverSettings, joint_names: Sequence[str], command_topic: str
    ) -> None:
        self.ours = str(driver.controller)
        self.holding = str(driver.holding_controller)
        self.heard = False
        """Whether it has ever answered."""
        self._types = types = service_types()
        name = confined(driver.manager, driver)
        self._list = BlockingClient(node, types.ListControllers, f"{name}/list_controllers")
        self._switch = BlockingClient(node, types.SwitchController, f"{name}/switch_controller")
        self.name = self._list.name.rpartition("/")[0]
        self._joints = set(joint_names)
        self._commanded = command_topic.split("/")[-2]
        self._states: dict[str, str] = {}
        self._others: list[str] = []
        self._ever_loaded: set[str] = set()

    @property
    def knows_ours(self) -> bool:
        """Whether `driver.controller` has been listed, and no other is seen to get our commands."""
        mistaken = self._commanded != self.ours and self._commanded in self._ever_loaded
        return self.ours in self._ever_loaded and not mistaken

    @property
    def obeys(self) -> bool:
        """Whether our commands reach the arm. They are taken to, unless the manager says no."""
        return not self.knows_ours or self._is_active(self.ours)

    @property
    def holder(self) -> str:
        """Who has the arm, as far as the manager tells."""
        if not self.knows_ours:
            return "unknown"
        return self.ours if self.obeys else " and ".join(self._others) or "no controller"

    @property
    def is_held(self) -> bool:
        """Whether another controller has the arm. After a UR's program has stopped, none has."""
        return not self.obeys and bool(self._others)

    @property
    def problem(self) -> str | None:
        """Why the arm could not be handed back, and the fix."""
        if not self.heard:
            return f"{self.name} does not answer. Start it, or set driver.manager."
        for key, name in (("controller", self.ours), ("holding_controller", self.holding)):
            if name not in self._states:
                hint = suggest(name, self._states) if self._states else ""
                return f"{self.name} has no {name}. Load it, or set driver.{key}. {hint}".strip()
        if not self.knows_ours:
            return f"The commands go to {self._commanded}. Make that driver.controller."
        return None

    def look(self) -> bool:
        """Ask for the controllers, and say whether an answer came. If not, the last one stands."""
        answer = self._list.call(self._types.ListControllers.Request(), LIST_PATIENCE)
        if answer is None:
            return False
        self._others = [c.name for c in answer.controller if self._is_other_holder(c)]
        self._states = {c.name: c.state for c in answer.controller}
        self._ever_loaded.update(self._states)
        self.heard = True
        return True

    def take(self) -> None:
        """Activate ours in place of the holding controller. Raises Refused."""
        if strangers := [name for name in self._others if name != self.holding]:
            raise Refused(
                f"{strangers[0]} has the arm. Deactivate it, or make it driver.holding_controller."
            )
        self._swap(self.ours, self.holding)

    def give_back(self) -> None:
        """Activate the holding controller in place of ours. Raises Refused."""
        self._swap(self.holding, self.ours)

    def _is_active(self, name: str) -> bool:
        return self._states.get(name) == "active"

    def _is_other_holder(self, controller: Any) -> bool:
        joints = {interface.rpartition("/")[0] for interface in controller.claimed_interfaces}
        has_arm = controller.name == self.holding or not joints.isdisjoint(self._joints)
        return controller.state == "active" and controller.name != self.ours and has_arm

    def _swap(self, new: str, old: str) -> None:
        """A strict switch fails on a controller that is already as it should be."""
        request = self._types.SwitchController.Request(
            activate_controllers=[] if self._is_active(new) else [new],
            deactivate_controllers=[old] if self._is_active(old) else [],
            strictness=STRICT,
            activate_asap=True,  # On Jazzy, this has both change in one cycle of the manager's.
        )
        answer = self._switch.call(request, SWITCH_PATIENCE)
        if answer is None:
            raise Refused(f"{self.name} did not answer the switch to {new}. Check the driver.")
        if not answer.ok:
            reason = getattr(answer, "message", "").strip().rstrip(".")  # Humble has no such field.
            because = f": {reason}." if reason else ". Its log says why."
            raise Refused(f"{self.name} refused to switch to {new}{because}")
        self._others = [new] if new == self.holding else []
        self._states = self._states | {new: "active"}
        if old in self._states:
            self._states[old] = "inactive"
