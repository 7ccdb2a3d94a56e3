"""A node for a program that is none itself, such as a verb."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.node import Node


@contextmanager
def own_node(name: str) -> Iterator[Node]:
    """In a context of its own, which leaves Ctrl-C to Python."""
    context = rclpy.Context()
    context.init(args=[], initialize_logging=False)
    try:
        node = rclpy.create_node(f"{name}_{os.getpid()}", context=context)
        try:
            yield node
        finally:
            node.destroy_node()
    finally:
        context.shutdown()
