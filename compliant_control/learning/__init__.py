"""Iterative learning control: each pass over a path corrects the next. It runs between steps."""
