"""Keeps the last few fitted fields on disk, as the check and both nodes each need the same one."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from compliant_control.kernels import as_vec
from compliant_control.kernels.cache import cache_folder
from compliant_control.task.facets import Facets
from compliant_control.task.field import Field
from compliant_control.task.field_fit import Footing, fit_field

KEPT = 8
"""Fields on disk. Each takes some megabytes, so older ones are removed."""


def fitted(facets: Facets, mesh: bytes, footing: Footing) -> Field:
    """As `fit_field`. `mesh` tells the facets from all others."""
    if (folder := cache_folder(fit_field.__module__)) is None:
        return fit_field(facets, footing)
    tool = repr((footing.radius, footing.axis, footing.bends is None)).encode()
    key = hashlib.sha256(b"".join((mesh, footing.points.tobytes(), tool))).hexdigest()
    file = folder / f"{key[:32]}.npz"
    with suppress(Exception), np.load(file) as kept:  # Absent or damaged, it is fitted again.
        low, high = map(as_vec, kept["box"])
        return Field(grids=kept["grids"], values=kept["values"], low=low, high=high)
    field = fit_field(facets, footing)
    with suppress(OSError):
        _keep(field, file)
    return field


def _keep(field: Field, file: Path) -> None:
    draft = file.with_suffix(f".{os.getpid()}.npz")
    np.savez(draft, grids=field.grids, values=field.values, box=[field.low, field.high])
    draft.replace(file)
    for old in sorted(file.parent.glob("*.npz"), key=os.path.getmtime)[:-KEPT]:
        old.unlink()
