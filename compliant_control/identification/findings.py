"""What an identification has found, and what it could not measure."""

from dataclasses import dataclass, field
from typing import Any

from compliant_control.identification.elastic import Elastic
from compliant_control.identification.margins import Margins
from compliant_control.identification.position_servo import PositionServo
from compliant_control.identification.spectra import Spectra


@dataclass
class Findings:
    """All that was found. Lists are in the order of `joint_names`."""

    joint_names: tuple[str, ...]
    duration: float
    flat: dict[str, Any] = field(default_factory=dict)
    """The settings, by their dotted keys."""
    measured: dict[str, Any] = field(default_factory=dict)
    """What has no setting: `first_mode` in Hz, `encoder_side`, `sensor_noise` in N, and others."""
    not_measured: dict[str, str] = field(default_factory=dict)
    """Why, for each quantity."""
    warnings: list[str] = field(default_factory=list)
    spectra: Spectra | None = None
    model: Elastic | PositionServo | None = None
    margins: Margins | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """As nested plain data."""
        tree: dict[str, Any] = {}
        for key, value in self.flat.items():
            *sections, name = key.split(".")
            branch = tree
            for section in sections:
                branch = branch.setdefault(section, {})
            branch[name] = value
        return tree

    @property
    def gaps(self) -> dict[str, str]:
        """For each reason, all that was not measured because of it."""
        reasons = self.not_measured
        return {
            why: "; ".join(what for what in reasons if reasons[what] == why)
            for why in reasons.values()
        }
