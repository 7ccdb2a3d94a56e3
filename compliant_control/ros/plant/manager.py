"""The two services of controller_manager that the nodes use, for plant_node."""

from typing import Any

from rclpy.node import Node

from compliant_control.errors import Refused
from compliant_control.ros.driver.manager import STRICT, is_managed, service_types
from compliant_control.ros.driver.topics import confined
from compliant_control.ros.plant.simulated_driver import COMMANDED, HOLDING, SimulatedDriver
from compliant_control.scenario.driver import DriverSettings

FORWARD = "forward_command_controller/ForwardCommandController"
TRAJECTORY = "joint_trajectory_controller/JointTrajectoryController"


def serve_manager(node: Node, settings: DriverSettings, driver: SimulatedDriver) -> None:
    """Serve them where a node would ask, if one would."""
    if not is_managed(settings):
        return
    types = service_types()
    manager = _Manager(settings, driver)
    name = confined(settings.manager, settings, simulated=True)
    node.create_service(types.ListControllers, f"{name}/list_controllers", manager.list)
    node.create_service(types.SwitchController, f"{name}/switch_controller", manager.switch)


class _Manager:
    def __init__(self, settings: DriverSettings, driver: SimulatedDriver) -> None:
        from controller_manager_msgs.msg import ControllerState

        self._state_type = ControllerState
        self._driver = driver
        self._kinds = {
            str(settings.controller): COMMANDED,
            str(settings.holding_controller): HOLDING,
        }
        plugin = TRAJECTORY if settings.command_type == "joint_trajectory" else FORWARD
        self._plugins = {COMMANDED: (plugin, settings.interface), HOLDING: (TRAJECTORY, "position")}
        """Each controller's type, and the interface that it claims."""

    def list(self, _: Any, response: Any) -> Any:
        active = self._driver.active
        for name, kind in self._kinds.items():
            plugin, interface = self._plugins[kind]
            state = self._state_type(name=name, type=plugin, state="inactive")
            if kind == active:
                state.state = "active"
                joints = self._driver.plant.joint_names
                state.claimed_interfaces = [f"{joint}/{interface}" for joint in joints]
            response.controller.append(state)
        return response

    def switch(self, request: Any, response: Any) -> Any:
        try:
            self._driver.switch(self._outcome(request))
        except Refused as refusal:
            if hasattr(response, "message"):  # Humble has no such field.
                response.message = str(refusal)
        else:
            response.ok = True
        return response

    def _outcome(self, request: Any) -> str | None:
        """The controller that is active after the switch."""
        active = {name for name, kind in self._kinds.items() if kind == self._driver.active}
        on = set(request.activate_controllers)
        off = set(request.deactivate_controllers)
        if request.strictness == STRICT:
            for name in sorted((on | off) - self._kinds.keys()):
                raise Refused(f"There is no controller {name}.")
            for name in sorted(off - active):
                raise Refused(f"{name} is not active.")
            for name in sorted(on & (active - off)):
                raise Refused(f"{name} is active already.")
        after = (active - off | on) & self._kinds.keys()
        if len(after) > 1:
            raise Refused("Only one controller can have the joints. Deactivate the other.")
        return self._kinds[after.pop()] if after else None
