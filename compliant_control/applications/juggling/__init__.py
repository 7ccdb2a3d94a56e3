"""An arm bounces a ball on a paddle, to a chosen height."""

from compliant_control.applications import lazy_exports

__getattr__ = lazy_exports(
    __name__, Controller="...controller", Plant=".plant", joint_names=".plant"
)
