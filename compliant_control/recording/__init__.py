"""Bags in and out, and replay."""
