import numpy as np
import pytest

from compliant_control.errors import CompliantControlError
from compliant_control.scenario.table import Column, read_table

METRES = {"m": 1.0, "mm": 0.001}
COLUMNS = [Column("x", METRES), Column("pos_y", METRES, ("y",)), Column("z", METRES, (), False)]

SAME = {
    "plain": "x,y\n1.5,-2\n0.25,4\n",
    "semicolons and decimal commas": "x;y\r\n1,500;-2\r\n2,5E-01;4\r\n",
    "quoted decimal commas": '"x","y"\n"1,5","-2"\n"0,25","4"',
    "tabs, case and order": "Pos Y\tnote\tX\n−2\ta, b\t1.5\n4\t\t.25\n",
    "aligned": "# x     y\n  1.5  -2\n  0.25  4\n",
    "title and empty rows": "sep=;\nPoints, of x;;\n;;\n;x;y\n\n;1.5;-2\n;;\n# more\n;0.25;4\n",
    "units in the header": "x (mm),y [m]\n1500,-2\n250,4\n",
    "units below it": "x,y\nmm,m\n1500,-2\n250,4\n",
    "pasted, with a dash for a unit": "```\nx,y\nmm,-\n1500,-2\n250,4\n```",
    "two files joined": "x,y\n1.5,-2\nx,y\n0.25,4\n",
}
REFUSED = {
    "": "no column x, pos_y",
    "1,2\n3,4": "Put a header",
    "x,y\n": "no rows",
    "x,y,X\n1,2,3": "two columns for x",
    "x,y\n1,5,2,5": ":2: has 4 cells.*Decimal commas",
    "x;y\n1,500;2": ":2: the comma in 1,500",
    "x;y\n1.5;2\n2,5;3": ":3: the comma in 2,5",
    "x,y\n1,2\n3 m,4": ":3: x is 3 m",
    "x (in),y\n1,2": "in m or mm",
    "PK\x03\x04\0\0": "as CSV",
}


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return read_table(tmp_path / "t.csv", COLUMNS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_way_to_save_it_reads_the_same(tmp_path, text, encoding):
    expected = [[1.5, -2, np.nan], [0.25, 4, np.nan]]
    np.testing.assert_allclose(read(tmp_path, text, encoding).values, expected)


def test_a_blank_is_nan_and_rows_know_their_lines(tmp_path):
    table = read(tmp_path, "Title\nx,y,z\n\n1,,NaN\n2")
    np.testing.assert_equal(table.values, [[1, np.nan, np.nan], [2, np.nan, np.nan]])
    assert table.lines.tolist() == [4, 5]


@pytest.mark.parametrize(("text", "message"), REFUSED.items())
def test_a_doubtful_file_gets_a_message(tmp_path, text, message):
    with pytest.raises(CompliantControlError, match=message):
        read(tmp_path, text)
