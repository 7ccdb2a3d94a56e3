"""One arm or two carry a load and squeeze it: the dissertation's systems I and III."""

from compliant_control.applications.shared_load.controller import Controller
from compliant_control.applications.shared_load.plant import Plant

__all__ = ["Controller", "Plant"]
