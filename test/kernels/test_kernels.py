import copy
import os
import pickle
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import ROUGH, Loop

from compliant_control.kernels import COMPILED, ZERO, Array, Struct, Vec, bind, invert, kernel, run


class Inner(Struct):
    values: Array
    point: Vec = ZERO
    flag: bool = False


class Outer(Struct):
    inner: Inner
    gain: float = 2.0
    count: int = 0


@kernel
def touch(outer):
    outer.inner.point += outer.gain * Vec(1.0, 2.0, 3.0) - Vec(1.0, 0.0, 0.0) / 2
    outer.inner.values[1] = outer.gain
    outer.inner.flag, outer.count = True, outer.count - 1


def test_python_and_kernels_share_a_struct():
    outer = Outer(inner=Inner(values=np.zeros(2)))
    call = bind(touch, outer)
    outer.gain, outer.inner.values = 3, np.ones(3)
    call()
    assert (outer.inner.point, outer.inner.flag, outer.count) == ((2.5, 6, 9), True, -1)
    assert outer.inner.values.tolist() == [1, 3, 1]


def test_the_installed_numba_works():
    assert COMPILED


def test_a_struct_refuses_what_would_corrupt_memory():
    with pytest.raises(TypeError, match="values"):
        Inner(values=np.zeros(4)[::2])
    with pytest.raises(TypeError, match="values"):
        Inner()
    with pytest.raises(TypeError, match="copied"):
        copy.deepcopy(Inner(values=np.zeros(1)))


def test_invert_is_exact_until_a_direction_is_lost():
    root, inverse = np.random.default_rng(0).normal(size=(5, 5)), np.empty((5, 5))
    invert(root @ root.T, np.full(5, 1e-9), inverse)
    assert np.allclose(inverse @ root @ root.T, np.eye(5))
    invert(np.diag([2.0, 0, 1, 1, 1]), np.full(5, 0.1), inverse)
    assert np.allclose(inverse, np.diag([0.5, 10, 1, 1, 1]))


ON_NUMPY = """
import pickle, sys
sys.modules["numba"] = None
from compliant_control import Controller
scenario, rows = pickle.load(open(sys.argv[1], "rb"))
step = Controller(scenario).step
torques = [step(r["time"], r["positions"], r["velocities"], r["wrench"]).torque for r in rows]
pickle.dump(torques, open(sys.argv[1], "wb"))
"""


def test_without_numba_the_same_source_gives_the_same_torques(tmp_path):
    assert COMPILED
    scenario = arm_scenario("six_joint", overrides=ROUGH | {"plant.joint_friction": 0.2})
    rows, file = Loop(scenario).into_slide().telemetry, tmp_path / "run"
    file.write_bytes(pickle.dumps((scenario, rows)))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run(
        [sys.executable, "-c", ON_NUMPY, file], capture_output=True, text=True, env=environment
    )
    assert child.returncode == 0, child.stderr
    assert "pip install numba" in child.stderr
    assert np.abs(pickle.loads(file.read_bytes()) - rows["torque"]).max() < 1e-6


@kernel
def wait_for(flags):
    """Whether another thread sets the second flag before this gives up."""
    flags[0], tries = 1.0, 0
    while tries < 50_000_000 and not flags.copy()[1]:  # A bare read would be hoisted.
        tries += 1
    return flags[1]


def test_other_threads_go_on_during_a_slow_kernel():
    flags = np.zeros(2)

    def answer():
        while not flags[0]:
            time.sleep(0.001)
        flags[1] = 1.0

    threading.Thread(target=answer, daemon=True).start()
    assert run(wait_for, flags)


class Scale(Struct):
    factor: float

    @kernel
    def apply(self, x):
        return self.factor * x


class Shifted(Scale):
    offset: float = 1.0

    @kernel
    def apply(self, x):
        return self.factor * x + self.offset


class Holder(Struct):
    part: object


@kernel
def use(holder):
    return holder.part.apply(3.0)


def test_a_kernel_calls_the_method_of_whichever_struct_a_field_holds(caplog):
    parts = Scale(factor=2.0), Shifted(factor=2.0)
    assert [bind(use, Holder(part=part))() for part in parts] == [6, 7]
    assert "NumPy" not in caplog.text
    with pytest.raises(TypeError, match="part"):
        Holder(part=parts[0]).part = parts[1]


def test_what_numba_cannot_compile_runs_in_python_with_a_warning(caplog):
    assert bind(use, Holder(part=SimpleNamespace(apply=abs)))() == 3
    assert "Running use on NumPy" in caplog.text


MINE = """
import numpy as np
from compliant_control.kernels import Array, Struct, bind, kernel
from my_gain import GAIN

class Mine(Struct):
    x: Array

@kernel
def scaled(mine):
    return GAIN * mine.x[0]

print(bind(scaled, Mine(x=np.array([2.0])))())
"""


@pytest.fixture
def run_mine(tmp_path):
    """Runs a user's program with a cache of its own. Returns its result and what it logged."""
    (tmp_path / "my_gain.py").write_text("GAIN = 3")
    (tmp_path / "mine.py").write_text(MINE)
    places = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": os.pathsep.join(sys.path)}

    def run_mine(first=""):
        command = [sys.executable, "-B", "-c", f"{first}\nimport mine"]
        child = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | places, cwd=tmp_path
        )
        assert child.returncode == 0, child.stderr
        return float(child.stdout), child.stderr

    return run_mine


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_was_cut_is_compiled_again(run_mine, tmp_path, suffix, kept):
    run_mine()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    os.truncate(file, int(kept * file.stat().st_size))
    result, said = run_mine()
    assert result == 6 and said.startswith("Compiling") and "NumPy" not in said
    assert run_mine() == (6, "")


def test_a_change_to_a_file_that_a_users_kernel_imports_is_compiled(run_mine, tmp_path):
    assert run_mine()[0] == 6
    (tmp_path / "my_gain.py").write_text("GAIN = 5")
    assert run_mine()[0] == 10


@pytest.mark.parametrize("moved", ["extending.lower_setattr_generic", "core.cgutils.pack_array"])
def test_a_numba_whose_internals_have_moved_is_done_without(run_mine, moved):
    result, said = run_mine(f"import numba.extending; del numba.{moved}")
    assert result == 6 and "NumPy, far slower" in said
