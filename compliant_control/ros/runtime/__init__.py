"""What every node is made of: its process, parameters, service thread and raw topics."""
