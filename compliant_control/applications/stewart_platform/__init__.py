"""A six-legged platform that keeps its top still on a moving base."""

from compliant_control.applications import lazy_exports

__getattr__ = lazy_exports(
    __name__,
    Controller="...controller",
    Mechanism=".mechanism",
    Plant=".plant",
    joint_names=".plant",
)
