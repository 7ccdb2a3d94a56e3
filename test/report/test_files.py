import resource
import signal

import pytest

from compliant_control.errors import CompliantControlError
from compliant_control.report.files import write_new


def test_files_that_belong_together_get_the_same_free_number(tmp_path):
    (tmp_path / "b.json").write_text("old")
    (tmp_path / "a-2.html").symlink_to(tmp_path / "nowhere")
    paths = write_new(tmp_path, {"a.html": "A", "b.json": "B"})
    assert [(p.name, p.read_text()) for p in paths] == [("a-3.html", "A"), ("b-3.json", "B")]
    assert (tmp_path / "b.json").read_text() == "old"


def test_a_failed_write_leaves_no_half_result(tmp_path):
    usual, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.getsignal(signal.SIGXFSZ)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        with pytest.raises(CompliantControlError, match="Free some space"):
            write_new(tmp_path, {"small": "x", "large": "x" * 2000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        signal.signal(signal.SIGXFSZ, handler)
    assert list(tmp_path.iterdir()) == []
