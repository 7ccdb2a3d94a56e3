import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from mcap.writer import CompressionType, Writer
from support.bags import DATA, needs_data, ramp

from compliant_control.recording.bag import BagError, open_bag
from compliant_control.recording.streams import read_streams
from compliant_control.recording.topics import Choice, find_topics


def numbers(path):
    """The numbers of the states of a `ramp`, once the wrenches are seen to match."""
    with open_bag(path) as bag, read_streams(bag, find_topics(bag, Choice())) as streams:
        [samples] = streams.chunks(0.05)
    assert samples.wrench[:-1, 0].tolist() == samples.positions[:-1, 0].tolist()
    assert samples.time == pytest.approx(samples.positions[:, 0] / 1000)
    return samples.positions[:, 0].tolist()


def small_chunks(path, **options):
    messages = ramp()
    with path.open("wb") as file:
        writer, channels = Writer(file, chunk_size=1000, **options), {}
        writer.start()
        for topic, at, message in messages.items:
            kind = message.__msgtype__
            if topic not in channels:
                schema = writer.register_schema(kind, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            data = bytes(messages.store.serialize_cdr(message, kind))
            writer.add_message(channels[topic], at, data, at)
        writer.finish()
    return path.read_bytes()


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_every_format_reads_as_a_folder_without_metadata_and_as_a_file(
    tmp_path, storage, compression
):
    folder = ramp().save(tmp_path / "bag", storage, compression)
    folder = folder.rename(tmp_path / "what? #1 100%41")
    assert numbers(folder) == numbers(folder / "metadata.yaml") == list(range(50))
    (folder / "metadata.yaml").unlink()
    [file] = folder.iterdir()
    assert numbers(folder) == numbers(file) == list(range(50))
    assert list(folder.iterdir()) == [file]


def test_a_ros1_bag_reads(tmp_path):
    assert numbers(ramp(ros1=True).save(tmp_path / "old.bag")) == list(range(50))


def test_split_files_sort_by_number_and_an_unwritten_last_one_is_left_out(tmp_path):
    (tmp_path / "bag").mkdir()
    for part in range(11):
        [file] = ramp(3, 3 * part).save(tmp_path / str(part)).glob("*.mcap")
        file.rename(tmp_path / "bag" / f"bag_{part}.mcap")
    (tmp_path / "bag" / "bag_11.mcap").touch()
    assert numbers(tmp_path / "bag") == list(range(33))


@pytest.mark.parametrize(
    "options",
    [{}, {"compression": CompressionType.NONE}, {"use_chunking": False}],
    ids=["zstd", "plain", "unchunked"],
)
def test_an_mcap_cut_anywhere_reads_as_far_as_it_goes(tmp_path, options):
    whole, counts = small_chunks(tmp_path / "whole.mcap", **options), []
    for size in range(len(whole) // 4, len(whole), 97):
        (tmp_path / "cut.mcap").write_bytes(whole[:size])
        read = numbers(tmp_path / "cut.mcap")
        assert read == list(range(len(read)))
        counts.append(len(read))
    assert counts == sorted(counts) and counts[0] < 25 and counts[-1] == 50
    with open_bag(tmp_path / "cut.mcap") as bag:
        assert "cut short" in bag.notes[0]


def test_messages_left_in_sqlites_log_by_a_crash_are_read(tmp_path):
    [file] = ramp().save(tmp_path / "live", "SQLITE3").glob("*.db3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript(
            "CREATE TABLE later AS SELECT * FROM messages; DELETE FROM messages;"
            "PRAGMA journal_mode=WAL; INSERT INTO messages SELECT * FROM later;"
        )
        shutil.copytree(file.parent, tmp_path / "crashed")
    assert numbers(tmp_path / "crashed") == list(range(50))


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b"", "no bag"),
        (b"\x89MCAP0\r\n", "corrupt"),
        (b"SQLite format 3\0", "corrupt"),
        (b"#ROSBAG V2.0\n", "corrupt"),
        (b"\x28\xb5\x2f\xfd", "corrupt"),
    ],
)
def test_a_corrupt_file_is_named(tmp_path, start, words):
    (tmp_path / "x.mcap").write_bytes(start + np.random.default_rng(0).bytes(5000))
    with pytest.raises(BagError, match=f"x.mcap: .*{words}"):
        numbers(tmp_path)


def test_a_damaged_chunk_is_not_taken_for_the_end(tmp_path):
    whole = small_chunks(tmp_path / "x.mcap", compression=CompressionType.NONE)
    (tmp_path / "x.mcap").write_bytes(whole[:500] + b"\xff" * 20 + whole[520:])
    with pytest.raises(BagError, match="corrupt"):
        numbers(tmp_path)


def test_what_is_empty_or_absent_is_said_to_be(tmp_path):
    (tmp_path / "zero.db3").touch()
    (tmp_path / "bare").mkdir()
    for path, words in [
        (ramp(0).save(tmp_path / "none"), "is empty"),
        (tmp_path / "zero.db3", "is empty"),
        (tmp_path / "bare", "no bag in this folder"),
        (tmp_path / "absent", "no such file"),
    ]:
        with pytest.raises(BagError, match=words):
            numbers(path)


@needs_data
@pytest.mark.parametrize(
    "name", ["empty_bag", "file_compression", "message_compression", "multiple_files", "talker"]
)
def test_rosbag2s_own_bags_open_and_list_what_they_hold(name):
    with pytest.raises(BagError, match=r"(is empty|no joint states)(?s:.*)/\w+ +\w+/msg/\w+"):
        numbers(DATA / "rosbag2_formats" / name)
