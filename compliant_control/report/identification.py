"""The page of an identification: what was found, the frequency response, and the margins."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from compliant_control.identification.elastic import Elastic
from compliant_control.identification.findings import Findings
from compliant_control.identification.margins import Margins
from compliant_control.identification.spectra import Spectra
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.report import charts, frame
from compliant_control.report.charts import Spec
from compliant_control.report.frame import Html
from compliant_control.report.measured import COLOURS
from compliant_control.scenario import Scenario

PER_JOINT = (
    ("robot.rotor_inertia", "Rotor (kg·m²)", 1.0),
    ("friction", "Coulomb (N·m)", 1.0),
    ("robot.viscous_friction", "Viscous (N·m·s/rad)", 1.0),
    ("robot.joint_stiffness", "Stiffness (kN·m/rad)", 1e-3),
    ("robot.ripple.periods", "Ripples", 1.0),
    ("robot.ripple.error", "Ripple (µrad)", 1e6),
    ("joint_lags", "Lag (ms)", 1e3),
)
"""The key of a list, its heading and its scale."""
ABOUT_JOINTS = "Friction is that at this pose's load, and ripples are counted over a turn."
ABOUT_LAGS = "How long each joint trails its command, at a steady speed."


def figures(findings: Findings) -> list[tuple[str, str, str]]:
    """The headline: each a label, a value and a remark."""
    found = findings.flat | findings.measured
    lines = []
    if "driver.delay" in found:
        lines.append(("Delay", f"{1e3 * found['driver.delay']:.1f} ms", "from command to motor"))
    if "first_mode" in found:
        side = f"encoders at the {found['encoder_side']}s"
        lines.append(("First mode", f"{found['first_mode']:.1f} Hz", side))
    if "payload" in found:
        doubt = f"± {found['payload_spread']:.2f} kg, beyond the URDF"
        lines.append(("Payload", f"{found['payload']:.2f} kg", doubt))
    if "sensor_noise" in found:
        bias = found.get("sensor.bias", "")
        bias = bias and f"with a bias of {math.hypot(*bias[:3]):.1f} N"
        lines.append(("Sensor noise", f"{found['sensor_noise']:.2f} N", bias))
    if found.get("sensor.tool_mass"):
        lines.append(("Tool", f"{found['sensor.tool_mass']:.2f} kg", "as the sensor weighs it"))
    if margins := findings.margins:
        gain = "any" if math.isinf(margins.gain) else f"{margins.gain:.1f} ×"
        lines.append(("Gain margin", gain, f"of {margins.loop}"))
        lines.append(("Phase margin", f"{margins.phase:.0f}°", f"of {margins.loop}"))
    return lines


def page(findings: Findings, scenario: Scenario, fragment: str) -> str:
    """`fragment` is the text of the settings' file."""
    blocks = [*map(frame.note, findings.warnings), frame.cards(figures(findings))]
    blocks.append(
        frame.section(
            "Joints",
            ABOUT_LAGS if scenario.driver.takes_positions else ABOUT_JOINTS,
            _joint_table(findings),
            frame.folded("The settings", fragment),
        )
    )
    if findings.gaps:
        gaps = [
            frame.tag("p", frame.tag("strong", f"{what[0].upper()}{what[1:]}. "), why)
            for why, what in findings.gaps.items()
        ]
        blocks.append(frame.section("Not measured", "What this pose and tool did not show.", *gaps))
    if findings.spectra:
        blocks.append(_response(findings, findings.spectra, scenario))
    if findings.margins:
        blocks.append(_margins(findings.margins, findings.joint_names))
    lead = f"From {findings.duration:.0f} s of motion in free space, about one pose."
    return frame.document(f"Identification of {Path(scenario.source).stem}", lead, *blocks)


def _joint_table(findings: Findings) -> Html:
    found = findings.flat | findings.measured
    columns = {head: scale * np.array(found[key]) for key, head, scale in PER_JOINT if key in found}
    return _by_joint(findings.joint_names, columns)


def _by_joint(names: tuple[str, ...], columns: dict[str, Any]) -> Html:
    def cell(value: float) -> str:
        return f"{float(f'{value:.3g}'):g}" if value else "–"

    rows = [[name, *(cell(x[i]) for x in columns.values())] for i, name in enumerate(names)]
    return frame.table(("Joint", *columns), rows)


def _response(findings: Findings, spectra: Spectra, scenario: Scenario) -> Html:
    positional = scenario.driver.takes_positions
    hertz = np.geomspace(spectra.hertz[0], spectra.hertz[-1], 300)
    measured = np.diagonal(spectra.response(), axis1=1, axis2=2)
    model = findings.model
    fitted: Any = None
    if isinstance(model, Elastic):
        fitted = np.diagonal(model.response(hertz), axis1=1, axis2=2) * -(
            (2 * np.pi * hertz[:, None]) ** 2
        )
    elif model:
        fitted = np.column_stack([model.response(hertz)] * measured.shape[1])
    if not positional:
        measured = measured * spectra.s[:, None] ** 2
    sizes = []
    phases = []
    for name, joint, colour in zip(findings.joint_names, Arm(scenario).order, cycle(COLOURS)):
        own = measured[:, joint]
        phase = np.unwrap(np.angle(own))
        if fitted is not None:
            smooth = np.unwrap(np.angle(fitted[:, joint]))
            near = np.interp(spectra.hertz, hertz, smooth)
            phase = near + np.angle(own * np.exp(-1j * near))
            sizes.append(_fitted(name, hertz, _decibels(fitted[:, joint]), colour))
            phases.append(_fitted(name, hertz, np.degrees(smooth), colour))
        sizes.append(_points(name, spectra.hertz, _decibels(own), colour))
        phases.append(_points(name, spectra.hertz, np.degrees(phase), colour))
    what = "position to its position" if positional else "torque to its acceleration"
    size = "Gain (dB)" if positional else "Gain (dB re 1/(kg·m²))"
    lines = "the servo without its modes" if positional else "the fitted model"
    return frame.section(
        "Frequency response",
        f"From each joint's commanded {what}. Dots are measured, and lines are {lines}. Click a "
        "name to hide it, or double-click to see it alone.",
        _plot("response-gain", sizes, size, 380),
        _plot("response-phase", phases, "Phase (°)", 300),
    )


def _margins(margins: Margins, names: tuple[str, ...]) -> Html:
    several = margins.loci.shape[1] > 1
    traces = []
    for index, locus in enumerate(margins.loci.T):
        phase = np.degrees(np.unwrap(np.angle(locus)))
        middle = np.abs(np.log(np.abs(locus))).argmin()
        phase -= 360 * np.round((phase[middle] + 150) / 360)
        trace = charts.line("Open loop", phase, _decibels(locus), charts.BLUE)
        hover = {"text": [f"{f:.3g} Hz" for f in margins.hertz], "hoverinfo": "text+x+y"}
        traces.append(trace | hover | {"legendgroup": "loop", "showlegend": index == 0})
    critical = _points("Unstable", np.array([-180.0]), np.zeros(1), charts.RED)
    critical["marker"] |= {"symbol": "x", "size": 10}
    spec = charts.chart(
        [*traces, critical],
        380,
        xaxis=charts.axis("Phase (°)", range=[-360, 0], dtick=45),
        yaxis=charts.axis("Gain (dB)", range=[-30, 30]),
        hovermode="closest",
    )
    scalars = "".join(
        f" {k}: {x:.3g}." for k, x in margins.gains.items() if not isinstance(x, list)
    )
    lists = {head: x for head, x in margins.gains.items() if isinstance(x, list)}
    curves = " Each curve is an eigenvalue of the joints' coupled loops." * several
    return frame.section(
        "Margins",
        f"The Nichols chart of {margins.loop}, with the gains that follow from these settings, on "
        f"the fitted model.{curves} The gain margin is the way up to the cross, and the phase "
        f"margin the way sideways.{scalars}",
        frame.plot("margins", spec),
        *([_by_joint(names, lists)] if lists else []),
    )


def _plot(name: str, traces: list[Spec], title: str, height: int) -> Html:
    ticks = [4, 5, 7, 10, 15, 20, 30, 40, 50, 70]
    axes = {
        "xaxis": charts.axis("Frequency (Hz)", type="log", tickvals=ticks),
        "yaxis": charts.axis(title),
    }
    return frame.plot(
        name, charts.chart(traces, height, hovermode="closest", **axes), linked="hertz"
    )


def _points(name: str, x: Array, y: Array, colour: str) -> Spec:
    style = {"mode": "markers", "marker": {"color": colour, "size": 5}, "legendgroup": name}
    return charts.line(name, x, y, colour) | style


def _fitted(name: str, x: Array, y: Array, colour: str) -> Spec:
    return charts.line(name, x, y, colour, width=1) | {"legendgroup": name, "showlegend": False}


def _decibels(response: Any) -> Array:
    return np.array(20 * np.log10(np.abs(response) + 1e-12))
