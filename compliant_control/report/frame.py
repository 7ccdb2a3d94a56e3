"""The frame of every page: one HTML file that holds its style, its scripts and its data.

Whatever is not `Html` is text, and is escaped on its way in.
"""

import html
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from compliant_control.report.charts import Spec

OFFLINE = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)


class Html(str):
    """Markup, which is not escaped again."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    """An element. Write `class_` for class, and `data_x` for data-x."""
    opening = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(value)}"'
        for key, value in attributes.items()
    )
    inner = "".join(c if isinstance(c, Html) else html.escape(c) for c in children)
    return Html(f"<{name}{opening}>{inner}</{name}>")


def section(title: str, lead: str, *blocks: Html) -> Html:
    """A heading and a lead paragraph over some blocks."""
    return tag("section", tag("h2", title), tag("p", lead, class_="lead"), *blocks)


def banner(text: str, *, good: bool) -> Html:
    """An outcome, green if it is good and red if not."""
    return tag("p", text, class_="banner good" if good else "banner bad")


def note(text: str) -> Html:
    """A remark, set off like a banner."""
    return tag("p", text, class_="banner note")


def cards(figures: Iterable[tuple[str, str, str]]) -> Html:
    """Headline figures, each a label, a value and a remark."""
    items = (
        tag("div", tag("dt", label), tag("dd", value), tag("dd", remark, class_="remark"))
        for label, value, remark in figures
    )
    return tag("dl", *items, class_="cards")


def columns(*blocks: Html) -> Html:
    """Blocks side by side, as many as fit."""
    return tag("div", *blocks, class_="columns")


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """A table of text, with a row of headings."""
    head = tag("tr", *(tag("th", text) for text in heads))
    body = (tag("tr", *(tag("td", text) for text in row)) for row in rows)
    return tag("table", tag("thead", head), tag("tbody", *body))


def folded(title: str, text: str) -> Html:
    """Preformatted text that opens on a click."""
    return tag("details", tag("summary", title), tag("pre", text))


def plot(name: str, spec: Spec, caption: str = "", linked: str = "") -> Html:
    """A plot. Those with the same `linked` zoom together along x."""
    data = json.dumps(spec, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return tag(
        "figure",
        tag("figcaption", caption),
        tag("div", id=name, class_="plot", data_linked=linked),
        tag("script", Html(data), type="application/json"),
    )


def document(title: str, subtitle: str, *blocks: Html) -> str:
    """The whole page, with plotly.js in it, so that it opens offline."""
    from plotly.offline import get_plotlyjs  # A run is summed up without it.

    folder = Path(__file__).parent
    head = tag(
        "head",
        Html('<meta charset="utf-8">'),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{OFFLINE}">'),
        Html('<link rel="icon" href="data:,">'),
        tag("title", f"{title} · compliant_control"),
        tag("style", Html((folder / "frame.css").read_text("utf-8"))),
    )
    header = tag(
        "header",
        tag("p", "compliant_control", class_="brand"),
        tag("h1", title),
        tag("p", subtitle, class_="lead"),
    )
    body = tag(
        "body",
        tag("main", header, *blocks),
        tag("script", Html(get_plotlyjs())),
        tag("script", Html((folder / "frame.js").read_text("utf-8"))),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
