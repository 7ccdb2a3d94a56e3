"""Packages that a child process cannot import, as if they were not installed."""

OPTIONAL = [
    "casadi",
    "cascadio",
    "collada",
    "lxml",
    "mapbox_earcut",
    "mcap",
    "mujoco",
    "networkx",
    "ompl",
    "plotly",
    "rosbags",
    "tqdm",
    "trimesh",
    "viser",
    "zstandard",
]


def without_optional_packages(folder, monkeypatch):
    absent = folder / "absent"
    absent.mkdir()
    for name in OPTIONAL:
        (absent / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    monkeypatch.setenv("PYTHONPATH", str(absent), prepend=":")
