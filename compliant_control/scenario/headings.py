"""The name and the unit in a column's heading."""

import re

_UNIT = re.compile(r"(.*?)\s*[(\[](.*)[)\]]\s*")


def split_unit(heading: str) -> tuple[str, str]:
    """The name, and the unit that follows it in brackets."""
    match = _UNIT.fullmatch(heading)
    return (match[1], match[2]) if match else (heading, "")


def name_key(name: str) -> str:
    """A name without its letter case and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold().replace("°", "deg"))
