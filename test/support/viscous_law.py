"""A law from outside the package, in one file. docs/architecture.md shows it."""

from compliant_control.control.laws.force_law import integrate
from compliant_control.kernels import Struct, kernel


class Viscous(Struct):
    damping: float  # 1/s
    integral: float  # 1/s

    @kernel
    def push(self, pressing):
        drag = self.damping * pressing.mass * pressing.speed
        return -pressing.target + integrate(pressing, self.integral * pressing.error) - drag
