"""The nodes, and a simulation that runs them: the only code that imports rclpy."""

import os

# BLAS reads these when NumPy loads. Its workers would spin beside the loop, for 6 × 6 matrices.
for _name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_name, "1")
