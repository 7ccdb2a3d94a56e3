"""A recording as whole arrays, and its controller stepped again through the public calls."""

from types import SimpleNamespace

import numpy as np

from compliant_control import Controller
from compliant_control.control.requests import prepare
from compliant_control.control.telemetry import row_dtype
from compliant_control.recording.bag import open_bag
from compliant_control.recording.reader import TOPICS, Recording


def read_whole(folder):
    with open_bag(folder) as bag:
        recording = Recording(((topic, data) for topic, _, data in bag.messages(TOPICS)), "bag")
        batches = list(recording.batches())
    whole = SimpleNamespace(**vars(recording), notes=bag.notes)
    whole.requests = [request for batch in batches for request in batch.requests]
    for name in ("cycles", "stamps_ns", "telemetry", "truth", "timing"):
        parts = [getattr(batch, name) for batch in batches if getattr(batch, name) is not None]
        setattr(whole, name, np.concatenate(parts) if parts else None)
    return whole


def gives_its_torques_back(whole):
    manifest, requests = whole.manifest, list(whole.requests)
    controller = Controller(manifest.scenario, manifest.autostart, shadow=manifest.dry_run)
    torques = []
    for cycle, row in zip(whole.cycles, whole.telemetry, strict=True):
        while requests and requests[0].cycle <= cycle:
            prepare(controller, *requests.pop(0)[1:])()
        inputs = row["time"], row["positions"], row["velocities"], row["wrench"]
        torques.append(controller.step(*inputs).sent)
    return np.array(torques).tobytes() == whole.telemetry["torque"].tobytes()


def noise(count, first=0):
    """Rows of telemetry for three joints, which do not compress."""
    rows = np.random.default_rng(first).normal(size=(count, row_dtype(3).itemsize // 8))
    rows[:, 0], rows[:, 1:3] = np.arange(first, first + count) * 1e-3, 0
    return rows.view(row_dtype(3))[:, 0]
