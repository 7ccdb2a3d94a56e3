"""One task under every control law: tuning the baselines, and the table and page of results."""
