"""One arm or two carry a load and squeeze it: the dissertation's systems I and III."""

from compliant_control.applications import lazy_exports

__getattr__ = lazy_exports(
    __name__, Controller="...controller", Plant=".plant", joint_names=".plant"
)
