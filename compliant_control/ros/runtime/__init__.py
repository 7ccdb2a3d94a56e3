"""What every node is made of: its process, parameters, service threads and raw topics."""
