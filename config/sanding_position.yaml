# The same job on an arm that takes positions, and follows them 33 ms late.
extends: sanding
driver: {interface: position, delay: 0.033}
