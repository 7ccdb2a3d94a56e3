"""An arm bounces a ball on a paddle, to a chosen height."""

from compliant_control.applications.juggling.controller import Controller
from compliant_control.applications.juggling.plant import Plant

__all__ = ["Controller", "Plant"]
