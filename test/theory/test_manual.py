import re

import pytest

from compliant_control.share import share_directory


def test_the_manuals_example_presses_on_the_table_and_follows_its_path():
    page = (share_directory() / "docs" / "dissertation.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    run, loop = names["run"], names["loop"]
    assert run.q[-1] == pytest.approx([5, 0, 0], abs=1e-5)
    assert run.of(loop.multipliers)[-1] == pytest.approx([-20, 0], abs=1e-3)
