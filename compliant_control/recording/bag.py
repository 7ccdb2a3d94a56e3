"""Opens any bag: a folder or a bare file; MCAP, sqlite3 or ROS 1; split, compressed or cut short.

The files themselves say what they are and hold. metadata.yaml, which a crash loses, is not read.
"""

import os
import re
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from compliant_control.errors import CompliantControlError
from compliant_control.messages.cdr import standard_types
from compliant_control.recording.storage import LARGEST, BagFile, McapFile, Raw, RosbagsFile, Topic

ZSTD = b"\x28\xb5\x2f\xfd"
"""What a compressed file or message starts with."""
FILE_NAME = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd?)?", re.IGNORECASE)
ADVICE = "Give a rosbag2 folder, or a .mcap, .db3 or .bag file."
MOST_LISTED = 30
"""Topics or files that a message names, so that it fits on a screen."""


class BagError(CompliantControlError):
    """A bag cannot be read, or lacks what is needed."""


class Bag:
    """The files of one bag as a whole. `open_bag` makes it."""

    def __init__(self, path: Path, files: dict[Path, BagFile], notes: list[str]) -> None:
        self.path = path
        self._files = files
        self.notes = notes
        """What the user should know about the state of the bag."""
        self.topics: dict[str, Topic] = {}
        for topic in (topic for file in files.values() for topic in file.topics):
            earlier = self.topics[topic.name].messages if topic.name in self.topics else 0
            self.topics[topic.name] = topic._replace(messages=earlier + topic.messages)

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        """Those of some topics, in the order of recording, and in CDR whatever the format."""
        for path, file in self._files.items():
            with _blaming(path):
                for topic, time_ns, data in file.messages(names):
                    yield topic, time_ns, _expanded(data) if data[:4] == ZSTD else data

    def count(self, names: Collection[str]) -> int:
        """How many messages these topics have together. An absent one has none."""
        return sum(self.topics[name].messages for name in names if name in self.topics)

    def of_type(self, kind: str) -> list[str]:
        """The topics of a type that hold any message."""
        return [t.name for t in self.topics.values() if t.type == kind and t.messages]

    def contents(self) -> str:
        """A sentence that lists the topics."""
        lines = [
            f"\n  {printable(topic.name)}  {printable(topic.type)}  {topic.messages} messages"
            for topic in sorted(self.topics.values())
        ]
        more = f"\n  and {len(lines) - MOST_LISTED} more" if len(lines) > MOST_LISTED else ""
        return f"It holds:{''.join(lines[:MOST_LISTED])}{more}" if lines else "It has no topic."


@contextmanager
def open_bag(path: str | os.PathLike[str]) -> Iterator[Bag]:
    """Raises BagError unless it can be read and holds a message. The bag is never written to."""
    if not str(path):
        raise BagError(f"The bag's name is empty. {ADVICE}")
    place = Path(os.path.expanduser(path))
    with ExitStack() as stack:
        with _blaming(place):
            paths = _find_files(place)
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            unwritten = len(paths) > 1 and paths[-1].stat().st_size == 0
        notes = [f"{paths.pop().name} is empty, and was left out."] if unwritten else []
        files = {}
        for number, each in enumerate(paths):
            with _blaming(each):
                files[each] = file = _open_file(each, scratch / str(number))
            stack.callback(file.close)
            if file.truncated:
                notes.append(f"{each.name} was cut short. It is read as far as it goes.")
        bag = Bag(place, files, notes)
        if not bag.count(bag.topics):
            cause = "was cut short before its first message" if notes else "is empty"
            raise BagError(f"{place}: the bag {cause}. Record it again. {bag.contents()}")
        yield bag


def is_bag(path: Path) -> bool:
    """Whether a path is meant for `open_bag`, readable or not."""
    return os.path.isdir(path) or path.name == "metadata.yaml" or _is_storage(path)


def printable(text: str) -> str:
    """A name from a bag, made short, and harmless to a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:200])


def _is_storage(path: Path) -> bool:
    return FILE_NAME.fullmatch(path.name) is not None


def _find_files(place: Path) -> list[Path]:
    if not place.exists():
        raise BagError(f"{place}: no such file or folder. {ADVICE}")
    if place.is_file() and place.name != "metadata.yaml":
        return [place]
    folder = place.parent if place.is_file() else place
    found = {path for path in folder.iterdir() if _is_storage(path) and path.is_file()}
    # `ros2 bag play` leaves an expanded copy beside each compressed file.
    paths = sorted((p for p in found if p.with_suffix("") not in found), key=_by_number)
    if not paths:
        inner = sorted({str(p.parent) for p in folder.glob("*/*") if _is_storage(p)})
        advice = f"Did you mean {' or '.join(inner[:3])}?" if inner else ADVICE
        raise BagError(f"{place}: there is no bag in this folder. {advice}")
    if len({re.sub(r"\d+", "", path.name.partition(".")[0]) for path in paths}) > 1:
        names = ", ".join(printable(path.name) for path in paths[:MOST_LISTED])
        raise BagError(f"{place}: this folder holds several bags. Give one of: {names}.")
    return paths


def _by_number(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)


def _open_file(path: Path, scratch: Path) -> BagFile:
    source = path
    if _start(path).startswith(ZSTD):
        source = scratch.with_suffix(".expanded")
        with path.open("rb") as packed, source.open("xb") as plain:
            zstandard.ZstdDecompressor().copy_stream(packed, plain)
    start = _start(source)
    if start.startswith(b"\x89MCAP"):
        return McapFile(source)
    if start.startswith(b"#ROSBAG"):
        from rosbags.rosbag1 import Reader

        return RosbagsFile(Reader(source), standard_types().ros1_to_cdr)
    if start.startswith(b"SQLite format 3"):
        from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

        return RosbagsFile(Sqlite3Reader(_whole_database(source, scratch)))
    raise BagError(f"{path}: this file is {'no bag, or corrupt' if start else 'empty'}. {ADVICE}")


def _whole_database(path: Path, scratch: Path) -> Path:
    """After a crash the newest messages are in a log beside the file. Fold them into a copy."""
    log = Path(f"{path}-wal")
    if log.is_file() and log.stat().st_size:
        shutil.copyfile(path, scratch)
        shutil.copyfile(log, f"{scratch}-wal")
        with closing(sqlite3.connect(scratch)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    else:
        scratch.symlink_to(path.resolve())  # rosbags puts the path in a URI, where ? # % break it.
    return scratch


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _expanded(data: bytes) -> bytes:
    if zstandard.frame_content_size(data) > LARGEST:
        raise ValueError("a message claims an impossible size")
    return zstandard.decompress(data, LARGEST)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """The libraries answer a damaged file with exceptions of every kind."""
    try:
        yield
    except CompliantControlError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise BagError(f"{path}: cannot be read ({error.strerror}).") from None
        raise BagError(
            f"{path}: the bag is corrupt ({printable(str(error) or type(error).__name__)}). Copy "
            "it again, or mend it with mcap recover, sqlite3 .recover or rosbag reindex."
        ) from None
