"""A lifecycle node whose transitions say why they fail. rclpy's swallow the exception."""

import logging
from collections.abc import Callable
from functools import partial, partialmethod
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from compliant_control.errors import CompliantControlError

log = logging.getLogger(__name__)


class ManagedNode(LifecycleNode):
    """Each transition calls its entry of `handlers`, which raises to refuse it."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.handlers: dict[str, Callable[[], None]] = {}
        """By transition: configure, activate, deactivate, cleanup, shutdown and error."""
        self._raising = False
        self._refusal: CompliantControlError | None = None
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_survive, service.callback)

    def bring_up(self) -> bool:
        """Configure and activate. Bad input is raised rather than logged."""
        self._raising = True
        success = TransitionCallbackReturn.SUCCESS
        active = self.trigger_configure() == success and self.trigger_activate() == success
        self._raising = False
        if self._refusal:
            raise self._refusal
        return bool(active)

    def entities(self) -> set[Any]:
        """The publishers, subscriptions, clients and timers that the node has now."""
        return {*self.publishers, *self.subscriptions, *self.clients, *self.timers}

    def destroy_all_but(self, kept: set[Any]) -> None:
        """Take back what has been made since `entities` gave these."""
        for client in set(self.clients) - kept:
            self.destroy_client(client)
        for timer in set(self.timers) - kept:
            self.destroy_timer(timer)
        for subscription in set(self.subscriptions) - kept:
            self.destroy_subscription(subscription)
        for publisher in set(self.publishers) - kept:
            self.destroy_publisher(publisher)

    def _handle(self, transition: str, state: Any) -> Any:
        try:
            self.handlers[transition]()
        except CompliantControlError as error:
            if self._raising:
                self._refusal = error
            else:
                log.error("Cannot %s: %s", transition, error)
            return TransitionCallbackReturn.FAILURE
        except Exception:
            log.exception("Internal error in the transition %s. Please report it.", transition)
            return TransitionCallbackReturn.ERROR
        return TransitionCallbackReturn.SUCCESS

    on_configure = partialmethod(_handle, "configure")
    on_activate = partialmethod(_handle, "activate")
    on_deactivate = partialmethod(_handle, "deactivate")
    on_cleanup = partialmethod(_handle, "cleanup")
    on_shutdown = partialmethod(_handle, "shutdown")
    on_error = partialmethod(_handle, "error")


def _survive(change_state: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
    """rclpy answers a transition that the state does not have by raising in the executor."""
    try:
        return change_state(request, response)
    except RuntimeError as error:
        log.warning("Refused a lifecycle transition: %s", " ".join(str(error).split()))
        response.success = False
        return response
