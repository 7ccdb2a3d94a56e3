"""Where compiled kernels, and what they have computed, are kept."""

import hashlib
import os
import re
import sys
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(r"^\s*from (compliant_control\.[\w.]+) import", re.MULTILINE)


@cache
def cache_folder(module: str) -> Path | None:
    """A folder named after all the source that a module's kernels can reach.

    numba watches only a kernel's own file, and would keep old code after a callee changes.
    """
    if not module.startswith("compliant_control."):
        return None
    compiler = getattr(sys.modules.get("numba"), "__version__", "NumPy")
    digest = hashlib.sha256(f"{compiler} {sys.version} {_ROOT}".encode())
    pending, seen = [module], {module}
    while pending:
        source = _source(pending.pop())
        digest.update(source.encode())
        imported = sorted(set(_IMPORT.findall(source)) - seen)
        seen.update(imported)
        pending.extend(name for name in imported if ".scenario" not in name)
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(home, "compliant_control", digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text("utf-8")
