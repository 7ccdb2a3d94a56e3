"""The arm, from a URDF, on pinocchio."""
