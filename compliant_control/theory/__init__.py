"""The dissertation's general method, and reference algorithms for the inertia matrix."""
