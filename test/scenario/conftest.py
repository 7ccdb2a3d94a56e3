import pytest

from compliant_control.scenario.through import Polyline
from compliant_control.share import share_directory

URDF = share_directory() / "urdf" / "three_joint_arm.urdf"


@pytest.fixture
def write(tmp_path):
    """Writes a file, text or bytes, with arm.urdf beside it, and returns its path."""

    def write(content, name="task.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name("arm.urdf").write_bytes(URDF.read_bytes())
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def toolpath(tmp_path):
    """Reads text as the file of a path, with any further settings."""

    def toolpath(name, text, **settings):
        (tmp_path / name).write_text(text, "utf-8")
        return Polyline(file=tmp_path / name, **settings)

    return toolpath
