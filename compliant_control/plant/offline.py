"""Keeps a released import of `compliant_control.offline.run_offline` working."""

from compliant_control.offline import run_offline

__all__ = ["run_offline"]
