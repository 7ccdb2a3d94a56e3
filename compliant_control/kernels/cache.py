"""Where compiled kernels, and what they have computed, are kept."""

import hashlib
import os
import re
import sys
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(rb"^\s*(?:from|import) (\w[\w.]*)", re.MULTILINE)


@cache
def cache_folder(*modules: str) -> Path | None:
    """A folder named after all the source that the kernels of these modules can reach.

    numba watches only a kernel's own file, and would keep old code after a callee changes. Imports
    are followed within this package, and within the folder of a module from outside it. None if
    a module has no file, as in a notebook, or the folder cannot be written.
    """
    if not all(map(_file, modules)):
        return None
    compiler = getattr(sys.modules.get("numba"), "__version__", "NumPy")
    digest = hashlib.sha256(f"{compiler} {sys.version} {_PACKAGE}".encode())
    for source in _sources(list(modules)):
        digest.update(source)
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(home, "compliant_control", digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _sources(modules: list[str]) -> list[bytes]:
    """Those of the modules, and of what they import. `modules` grows as they are read."""
    folders = {file.parent for name in modules if (file := _file(name))}
    sources = []
    for module in modules:
        file = _file(module)
        if file and (_PACKAGE in file.parents or file.parent in folders):
            sources.append(file.read_bytes())
            imported = {name.decode() for name in _IMPORT.findall(sources[-1])} - set(modules)
            modules.extend(name for name in sorted(imported) if ".scenario" not in name)
    return sources


@cache
def _file(module: str) -> Path | None:
    """The package's own files count whether or not they have been imported yet."""
    package, *parts = module.split(".")
    file = getattr(sys.modules.get(module), "__file__", None)
    if package == _PACKAGE.name:
        path = _PACKAGE.joinpath(*parts)
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return Path(file).resolve() if file and os.path.isfile(file) else None
