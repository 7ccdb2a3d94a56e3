"""Measures an arm in free space, and fits the settings that describe it."""
