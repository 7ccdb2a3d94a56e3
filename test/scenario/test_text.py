import pytest

from compliant_control.scenario.text import decode

TEXTS = ["é", "x;y (°)\r1;2", "tool_frame: Düse", "# Maß – 5 €\n", '<?xml encoding="koi8-r"?>ä']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_a_short_file_is_read_as_it_was_written(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_big_endian_utf_16():
    assert decode("\ufeffDüse".encode("utf-16-be")) == "Düse"


def test_a_comment_in_another_code_page_spoils_nothing():
    text = decode("a: 1 # 工具、半径".encode("shift_jis"))
    assert text.startswith("a: 1 # ") and text.isprintable()


def test_an_empty_file_brings_no_warning(caplog):
    assert decode(b"") == "" and not caplog.records
