"""A node's cycles on their way to disk."""
