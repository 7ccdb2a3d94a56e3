"""The page of `reproduce`: figures 8.1 to 8.26, the check values, and where we differ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from compliant_control.report import charts, frame
from compliant_control.report.charts import BLUE, GREEN, GREY, ORANGE, Spec
from compliant_control.report.frame import Html
from compliant_control.theory.chapter8 import MULTIPLIERS, OPEN_RATE, SPEED, Chapter8, Signals

SOURCE = (
    "C. S. Yoon, Compliant Control of Constrained Robot Manipulators, Michigan State University, "
    "1989. Example 2 along q* = (0.02 t, 0, 0.01 t), with λ* = (0.02, 0) and g = 9.81 m/s²."
)
GRAVITY = (
    "An inference: the axis of the original figure 8.7 runs from −10 to −8, which fits û₁ with "
    "g = 1 and not with g = 9.81. That run probably took the masses for weights. The text does "
    "not say so."
)
ROUNDING = (
    "With a step of 10 µs, p¹ should change by less than half of its last bit in 32 bits, so it "
    "never changes, while the inertia does: M⁻¹p drifts, as in figure 8.4. That this caused "
    "the original drift is an inference, since the text does not give its precision."
)


@dataclass(frozen=True)
class Quantity:
    """A field of `Signals`, each of whose columns is one figure."""

    field: str
    subject: str
    symbols: tuple[str, ...]
    unit: str
    least_span: float
    """Of the axis, so that rounding noise is drawn as the zero that it is."""


QUANTITIES = (
    Quantity("angles", "Angle", ("q¹", "q²", "q³"), "rad", 0.02),
    Quantity("momentum_velocities", "Velocity", ("q̇¹", "q̇²", "q̇³"), "rad/s", 0.002),
    Quantity("force_control", "Force control", ("û₁", "û₂"), "", 2e-5),
    Quantity("motion_control", "Motion control", ("ũ₁", "ũ₂", "ũ₃", "ũ₄"), "", 2e-5),
    Quantity("multipliers", "Lagrangian multiplier", ("λ₁", "λ₂"), "", 0.02),
)


def page(result: Chapter8) -> str:
    """The whole page, as HTML."""
    return frame.document(
        "Chapter 8, reproduced",
        SOURCE,
        frame.banner(verdict(result), good=all(check.agrees for check in result.checks)),
        frame.cards(headline(result)),
        _checks(result),
        _drift(result),
        frame.section(
            "Without feedback: figures 8.1 to 8.14",
            f"From a start on the path, at {_count(result.open_loop.rate)} steps a second. "
            "The multipliers equal λ* by assumption, as in chapter 7.",
            frame.columns(*_figures(1, QUANTITIES, result.open_loop, result.single_precision)),
        ),
        frame.section(
            "With feedback: figures 8.15 to 8.26",
            "From rest at q = (0.1, 0, 0.1), with kₚ = kᵢ = 5, "
            f"at {result.feedback.rate} steps a second. "
            "These controls act on q̇ directly, so q̇ and M⁻¹p differ until the error is gone. "
            "Click on q̇ in a legend to draw it.",
            frame.columns(*_figures(15, QUANTITIES[:-1], result.feedback)),
        ),
    )


def verdict(result: Chapter8) -> str:
    """A sentence that names the check values that disagree, if any do."""
    if wrong := [check.name for check in result.checks if not check.agrees]:
        return f"These differ from their check values: {'; '.join(wrong)}."
    return f"Both simulations ran, and all {len(result.checks)} check values agree."


def headline(result: Chapter8) -> list[tuple[str, str, str]]:
    """Each a label, a value and a remark."""
    first = result.open_loop
    return [
        ("Force control û₁", f"{first.force_control[0, 0]:.5f} N·m", "at t = 0, on the path"),
        ("Final error", f"{result.feedback.position_errors[-1]:.1e} rad", "with feedback"),
        ("Drift", f"{first.position_errors.max():.1e} rad", "without feedback"),
        (
            "Drift in 32 bits",
            f"{result.single_precision.position_errors.max():.1e} rad",
            "the state rounded",
        ),
    ]


def step_note(result: Chapter8) -> str:
    """What the steps were, and the evidence that they are short enough."""
    text = (
        f"Halving the step to the one used changes q by at most {result.halving[0]:.1e} rad "
        f"without feedback, and {result.halving[1]:.1e} rad with it."
    )
    if result.open_loop.rate == OPEN_RATE:
        return text
    return (
        f"Without numba, the first run takes {result.open_loop.rate} steps a second, not the "
        f"dissertation's {_count(OPEN_RATE)}. {text}"
    )


def _checks(result: Chapter8) -> Html:
    rows = (
        (c.name, f"{c.reference:.{c.decimals}f}", f"{c.ours:.7f}", "yes" if c.agrees else "no")
        for c in result.checks
    )
    return frame.section(
        "Check values",
        "The references come from table 1 and the equations of chapter 6, with their misprints "
        "mended. The dissertation gives its results only as plots.",
        frame.table(("Quantity", "Reference", "Ours", "Agrees"), rows),
        frame.note(GRAVITY),
    )


def _drift(result: Chapter8) -> Html:
    runs = (
        ("64 bits", result.open_loop),
        ("32 bits", result.single_precision),
        ("32 bits", result.single_precision_coarse),
    )
    rows = (
        (bits, _count(r.rate), f"{r.position_errors.max():.1e}", f"{r.velocity_errors.max():.1e}")
        for bits, r in runs
    )
    heads = ("State kept in", "Steps a second", "Most ‖q − q*‖, rad", "Most ‖M⁻¹p − q̇*‖, rad/s")
    return frame.section(
        "The drift",
        "The text reports that without feedback the velocity of figure 8.4 leaves the path, and "
        "calls the system unstable. With an exact model these controls make ż = ż*, so an error "
        f"neither grows nor decays, and only rounding adds to it. {step_note(result)}",
        frame.table(heads, rows),
        *([frame.note(ROUNDING)] if result.open_loop.rate == OPEN_RATE else []),
    )


def _figures(
    first: int, quantities: tuple[Quantity, ...], run: Signals, single: Signals | None = None
) -> Iterator[Html]:
    columns = [(quantity, i) for quantity in quantities for i in range(len(quantity.symbols))]
    for number, (quantity, i) in enumerate(columns, first):
        caption = f"Figure 8.{number}. {quantity.subject} {quantity.symbols[i]} versus time"
        spec = _chart(quantity, i, run, single)
        yield frame.plot(f"figure-8-{number}", spec, caption, linked=f"from-{first}")


def _chart(quantity: Quantity, i: int, run: Signals, single: Signals | None) -> Spec:
    field = quantity.field
    time = run.time
    symbol = quantity.symbols[i]
    is_velocity = field == "momentum_velocities"
    name = "M⁻¹p" if is_velocity else symbol
    lines = [charts.line(name, time, getattr(run, field)[:, i], BLUE, width=2)]
    if single is not None:
        lines.append(charts.line("32-bit state", time, getattr(single, field)[:, i], ORANGE))
    desired = {
        "angles": np.outer(time, SPEED),
        "momentum_velocities": np.tile(SPEED, (len(time), 1)),
        "multipliers": np.tile(MULTIPLIERS, (len(time), 1)),
    }
    if field in desired:
        lines.append(charts.line("desired", time, desired[field][:, i], GREY, dash="dash"))
    values = np.concatenate([line["y"] for line in lines])
    middle = (values.min() + values.max()) / 2
    half = quantity.least_span / 2
    if is_velocity:
        lines.append(charts.line("q̇", time, run.velocities[:, i], GREEN))
        lines[-1]["visible"] = "legendonly"
    title = f"{symbol}, {quantity.unit}" if quantity.unit else symbol
    flat = {"range": [middle - half, middle + half]} if np.ptp(values) < 2 * half else {}
    return charts.chart(
        lines,
        height=230,
        xaxis=charts.axis("time, s"),
        yaxis=charts.axis(title, exponentformat="e", **flat),
        modebar={"remove": ["pan", "zoom", "zoomin", "zoomout", "autoscale"]},
    )


def _count(number: int) -> str:
    return f"{number:,}".replace(",", " ")
