"""What the wheel holds, what the pins cover, and what ./run says when it cannot start."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

SOURCES = ("setup.py", "setup.cfg", "pyproject.toml", "package.xml", "MANIFEST.in")
FOLDERS = ("compliant_control", "config", "launch", "resource", "urdf")


@pytest.fixture(scope="module")
def root(pytestconfig):
    return pytestconfig.rootpath


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    """Built from the source archive, so that MANIFEST.in is tried too."""
    pytest.importorskip("build.__main__")
    copy = tmp_path_factory.mktemp("source")
    for name in SOURCES:
        shutil.copy(root / name, copy)
    for name in (*FOLDERS, "requirements"):
        shutil.copytree(root / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    command = [sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check"]
    subprocess.run(command, cwd=copy, check=True)
    with zipfile.ZipFile(next(copy.glob("dist/*.whl"))) as archive:
        yield archive


def test_the_wheel_holds_every_file(root, wheel):
    held = {
        name.partition(".data/data/share/compliant_control/")[2] or name
        for name in wheel.namelist()
    }
    files = (
        path for folder in FOLDERS if folder != "resource" for path in (root / folder).rglob("*")
    )
    wanted = {
        str(p.relative_to(root)) for p in files if p.is_file() and "__pycache__" not in p.parts
    }
    assert (wanted | {"package.xml"}) - held == set()


def test_the_installed_wheel_finds_its_own_files(wheel, tmp_path):
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*install, "--target", tmp_path / "site", wheel.filename], check=True)
    code = "from compliant_control import *; print(load_scenario('sanding').surface.file)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert Path(said.decode().strip()).is_relative_to(tmp_path / "site/share/compliant_control")


def test_rosdep_is_asked_for_nothing_from_pip(root):
    assert "-pip<" not in (root / "package.xml").read_text()


@pytest.mark.parametrize("python", ["3.10", "3.11", "3.12", "3.13"])
def test_the_pins_meet_setup_py(root, wheel, python):
    environment = {"python_version": python, "python_full_version": f"{python}.5"}
    lines = [line for n in ("run", "test") for line in lines_of(root / f"requirements/{n}.txt")]
    pins = {
        canonicalize_name(pin.name): next(iter(pin.specifier)).version
        for pin in map(Requirement, lines)
        if pin.marker is None or pin.marker.evaluate(environment)
    }
    metadata = next(name for name in wheel.namelist() if name.endswith("/METADATA"))
    for needed in map(
        Requirement, message_from_bytes(wheel.read(metadata)).get_all("Requires-Dist")
    ):
        marker = needed.marker
        if marker and "extra" not in str(marker) and not marker.evaluate(environment):
            continue
        pinned = pins.get(canonicalize_name(needed.name))
        assert pinned and pinned in needed.specifier, f"{needed}: run requirements/update"


def lines_of(path):
    return path.read_text().splitlines()


@pytest.mark.parametrize(
    ("python", "message"),
    [
        (None, "Python was not found"),
        ('[ "$1" = --version ] && echo Python 3.8.10', "found Python 3.8.10"),
        ('case "$2" in *ensurepip*) exit 1 ;; esac', "python3-venv"),
    ],
)
def test_run_explains_an_unusable_python(root, tmp_path, python, message):
    checkout, interpreter = tmp_path / "my checkout", tmp_path / "python"
    shutil.copytree(root / "requirements", checkout / "requirements")
    for name in ("run", *SOURCES):
        shutil.copy(root / name, checkout)
    if python:
        interpreter.write_text(f"#!/bin/sh\n{python}\n")
        interpreter.chmod(0o755)
    environment = os.environ | {"PYTHON": str(interpreter)}
    command = [checkout / "run", "sim", "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert message in done.stderr and message in json.loads(done.stdout)["error"]
    assert not (checkout / ".venv").exists()
