"""Surfaces, paths on them and their timing."""
