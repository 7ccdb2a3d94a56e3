"""One task under every control law: tuning the rivals, and the table and page of results."""
