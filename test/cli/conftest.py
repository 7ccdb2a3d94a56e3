import json

import pytest

from compliant_control.cli.main import main


@pytest.fixture
def verb(capfd, tmp_path):
    """Runs the command line, and returns its exit status and its JSON."""

    def run(*words):
        status = main([*map(str, words), "--json", "--out", str(tmp_path)])
        return status, json.loads(capfd.readouterr().out)

    return run
