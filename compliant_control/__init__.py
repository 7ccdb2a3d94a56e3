"""Force control of a torque-controlled arm that slides a tool on a surface."""
