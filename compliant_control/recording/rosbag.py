"""A rosbag2 folder of MCAP files, which can be read up to its last flush whatever happens next."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import CompressionType, Writer

from compliant_control.messages.cdr import standard_types
from compliant_control.recording.folder import check_free
from compliant_control.recording.format import LATCHED, TYPES

FLUSHES_PER_FILE = 4096
"""A file's index stays in memory until it is closed, so a long recording is split."""
FLUSHES_PER_METADATA = 4
"""metadata.yaml is rewritten this seldom, as only other tools need it after a crash."""

_FOREVER = {"sec": 9223372036, "nsec": 854775807}
_LATCHED_QOS = {
    **{"history": 1, "depth": 1, "reliability": 1, "durability": 1, "liveliness": 1},
    **{name: dict(_FOREVER) for name in ("deadline", "lifespan", "liveliness_lease_duration")},
    "avoid_ros_namespace_conventions": False,
}
_QOS = dict.fromkeys(TYPES, "") | dict.fromkeys(LATCHED, yaml.safe_dump([_LATCHED_QOS]))


@dataclass
class _File:
    name: str
    start_ns: int = 0
    end_ns: int = 0
    messages: int = 0


class BagWriter:
    """Every method may raise OSError. Messages must come in the order of their times."""

    def __init__(self, folder: Path) -> None:
        check_free(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._files: list[_File] = []
        self._counts = dict.fromkeys(TYPES, 0)
        self._open()

    @property
    def file_is_new(self) -> bool:
        """Whether the present file has no message yet, and so lacks the latched ones."""
        return not self._file.messages

    def add(self, topic: str, time_ns: int, data: bytes) -> None:
        """Append a message in CDR to one of the topics in TYPES."""
        if not self._file.messages:
            self._file.start_ns = time_ns
        self._file.end_ns = time_ns
        self._file.messages += 1
        self._counts[topic] += 1
        self._mcap.add_message(self._channels[topic], time_ns, data, time_ns)

    def flush(self) -> None:
        """Hand all that was added to the operating system."""
        self._mcap.flush()  # type: ignore[no-untyped-call]
        if self._flushes % FLUSHES_PER_METADATA == 0:
            self._write_metadata()
        self._flushes += 1

    def split_if_long(self) -> None:
        """Go on in a new file, once this one has had FLUSHES_PER_FILE flushes."""
        if self._flushes >= FLUSHES_PER_FILE:
            self.close()
            self._open()

    def close(self) -> None:
        """Write the present file's index, and the metadata."""
        self._mcap.finish()  # type: ignore[no-untyped-call]
        self._stream.close()
        self._write_metadata()

    def abandon(self) -> None:
        """Let go of the file as it is."""
        with suppress(OSError):
            self._stream.close()
        with suppress(OSError):
            (self._folder / "metadata.tmp").unlink()

    def discard(self) -> None:
        """Remove a bag that has never been flushed."""
        self.abandon()
        (self._folder / self._file.name).unlink()

    def _open(self) -> None:
        self._file = _File(f"recording_{len(self._files)}.mcap")
        self._flushes = 0
        self._stream = (self._folder / self._file.name).open("xb")
        self._files.append(self._file)
        self._mcap = mcap = Writer(self._stream, compression=CompressionType.ZSTD)
        mcap.start(profile="ros2")
        schemas = {
            name: mcap.register_schema(name, "ros2msg", _definition(name))
            for name in dict.fromkeys(TYPES.values())
        }
        self._channels = {
            topic: mcap.register_channel(
                topic, "cdr", schemas[name], {"offered_qos_profiles": _QOS[topic]}
            )
            for topic, name in TYPES.items()
        }

    def _write_metadata(self) -> None:
        """Version 5 is the newest that Humble reads."""
        whole = _File("", self._files[0].start_ns, self._file.end_ns, sum(self._counts.values()))
        information = {
            "version": 5,
            "storage_identifier": "mcap",
            **_extent(whole),
            "topics_with_message_count": [_topic(*item) for item in self._counts.items()],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file.name for file in self._files],
            "files": [{"path": file.name, **_extent(file)} for file in self._files],
        }
        draft = self._folder / "metadata.tmp"
        text = yaml.safe_dump({"rosbag2_bagfile_information": information}, sort_keys=False)
        draft.write_text(text, "utf-8")
        draft.replace(self._folder / "metadata.yaml")


def _definition(message_type: str) -> bytes:
    return str(standard_types().generate_msgdef(message_type, ros_version=2)[0]).encode()


def _extent(file: _File) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": file.start_ns},
        "duration": {"nanoseconds": file.end_ns - file.start_ns},
        "message_count": file.messages,
    }


def _topic(topic: str, count: int) -> dict[str, Any]:
    metadata = {
        "name": topic,
        "type": TYPES[topic],
        "serialization_format": "cdr",
        "offered_qos_profiles": _QOS[topic],
    }
    return {"topic_metadata": metadata, "message_count": count}
