"""Prints a scenario's URDF, or its root frame, for robot_state_publisher and RViz."""

import argparse
import sys

from compliant_control.errors import CompliantControlError
from compliant_control.model.arm import Arm
from compliant_control.scenario import load_scenario


def main(arguments: list[str] | None = None) -> int:
    """Returns the exit status, which is 2 for a bad scenario."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["urdf", "root_frame"])
    parser.add_argument("scenario")
    chosen = parser.parse_args(arguments)
    try:
        arm = Arm(load_scenario(chosen.scenario))
    except CompliantControlError as error:
        print(error, file=sys.stderr)
        return 2
    sys.stdout.write(arm.description if chosen.what == "urdf" else arm.root_frame)
    return 0


if __name__ == "__main__":
    sys.exit(main())
