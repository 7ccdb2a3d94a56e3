"""One file of a bag, in each of the three formats. `mcap` and `rosbags` do the parsing."""

import struct
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mcap.exceptions import EndOfFile
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk

LARGEST = 256 << 20
"""Bytes in a chunk or a message. A file that claims more is damaged."""

Raw = tuple[str, int, bytes]
"""A message's topic, the time in ns at which it was recorded, and its bytes in CDR."""


class Topic(NamedTuple):
    """A topic, its ROS type, and how many messages it has."""

    name: str
    type: str
    messages: int


class McapFile:
    """Read from front to back, which needs no index, and so works after a crash."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.truncated = False
        self.topics = self._indexed() or self._counted()

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        """Those of some topics, in the order of the file."""
        wanted: dict[int, str] = {}
        for record in self._records():
            if type(record) is Message:
                if record.channel_id in wanted:
                    yield wanted[record.channel_id], record.log_time, record.data
            elif isinstance(record, Channel) and record.topic in names:
                wanted[record.id] = record.topic

    def close(self) -> None:
        """Each reading opens and closes the file for itself."""

    def _records(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            size = self._path.stat().st_size
            reader = StreamReader(file, emit_chunks=True, record_size_limit=LARGEST)
            try:
                for record in reader.records:
                    if file.tell() >= size and not _is_whole(record):
                        raise EndOfFile
                    yield from _unpacked(record) if isinstance(record, Chunk) else [record]
            except (EndOfFile, struct.error, UnicodeDecodeError):
                if file.tell() < size:
                    raise
                self.truncated = True

    def _indexed(self) -> list[Topic]:
        with self._path.open("rb") as file, suppress(Exception):
            summary: Any = SeekingReader(file, record_size_limit=LARGEST).get_summary()
            counts = summary.statistics.channel_message_counts
            if sum(counts.values()) == summary.statistics.message_count:
                return _listed(summary.channels, summary.schemas, counts)
        return []

    def _counted(self) -> list[Topic]:
        channels = {}
        schemas = {}
        counts = Counter[int]()
        for record in self._records():
            if type(record) is Message:
                counts[record.channel_id] += 1
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Schema):
                schemas[record.id] = record
        return _listed(channels, schemas, counts)


def _is_whole(last: Any) -> bool:
    """`mcap` hands over the record in which a file ends with whatever part of it is there."""
    if not isinstance(last, Chunk):
        return not isinstance(last, Message)
    with suppress(Exception):
        return bool(_unpacked(last)) and bool(
            last.compression or len(last.data) == last.uncompressed_size
        )
    return False


def _unpacked(chunk: Chunk) -> list[Any]:
    if chunk.uncompressed_size > LARGEST:
        raise ValueError(f"a chunk claims {chunk.uncompressed_size} bytes")
    return breakup_chunk(chunk, validate_crc=True)


def _listed(channels: dict[int, Any], schemas: dict[int, Any], counts: Any) -> list[Topic]:
    topics = []
    for number, channel in channels.items():
        kind = schemas[channel.schema_id].name if channel.schema_id in schemas else "no type"
        if channel.message_encoding != "cdr":
            kind += f" in {channel.message_encoding}"
        topics.append(Topic(channel.topic, kind, counts.get(number, 0)))
    return topics


class RosbagsFile:
    """A file that `rosbags` reads. `to_cdr` takes a message's bytes and its type."""

    truncated = False

    def __init__(
        self, reader: Any, to_cdr: Callable[[bytes, str], Any] = lambda data, _: data
    ) -> None:
        reader.open()
        self._reader = reader
        self._to_cdr = to_cdr
        self.topics = [Topic(c.topic, c.msgtype, c.msgcount) for c in reader.connections]

    def messages(self, names: Collection[str]) -> Iterator[Raw]:
        """Those of some topics, in the order of recording."""
        connections = [c for c in self._reader.connections if c.topic in names]
        for connection, time, data in self._reader.messages(connections) if connections else ():
            yield connection.topic, time, bytes(self._to_cdr(data, connection.msgtype))

    def close(self) -> None:
        """Let go of the file."""
        self._reader.close()


BagFile = McapFile | RosbagsFile
