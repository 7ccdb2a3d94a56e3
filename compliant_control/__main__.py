"""`python -m compliant_control` is the command line."""

import sys

from compliant_control.cli.main import main

sys.exit(main())
