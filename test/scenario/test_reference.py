import re

from compliant_control.scenario import flatten, load_scenario
from compliant_control.scenario.reference import render


def test_the_committed_page_is_current(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "settings.md").read_text("utf-8")
    assert page == render(), "python -m compliant_control.scenario.reference > docs/settings.md"


def test_it_lists_every_setting():
    page = render()
    for name in ("default", "six_joint"):
        assert [key for key in flatten(load_scenario(name)) if f"`{key}`" not in page] == []


def test_its_example_loads(write):
    example = re.search(r"```yaml\n(.*?)```", render(), re.DOTALL)[1]
    assert load_scenario(write(example)).force.target == 15
