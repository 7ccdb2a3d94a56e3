"""One pipeline of five stages from a measurement to a command. See docs/architecture.md."""
