"""A recording's text messages. Its numbers are written through `messages.cdr`."""

from compliant_control.messages.cdr import TEXT, make_message, serialize, standard_types


def text_message(text: str) -> bytes:
    """A std_msgs/String in CDR."""
    return serialize(make_message(TEXT, text))


def text_of(data: bytes) -> str:
    """What a std_msgs/String in CDR holds."""
    return standard_types().deserialize_cdr(data, TEXT).data
