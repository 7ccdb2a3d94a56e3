"""A six-legged platform that keeps its top still on a moving base."""

from compliant_control.applications.stewart_platform.controller import Controller
from compliant_control.applications.stewart_platform.mechanism import Mechanism
from compliant_control.applications.stewart_platform.plant import Plant

__all__ = ["Controller", "Mechanism", "Plant"]
