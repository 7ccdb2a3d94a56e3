"""The controller's fast loop, and what paces it."""
