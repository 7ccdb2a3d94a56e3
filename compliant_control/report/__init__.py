"""What a run came to: its metrics, and a page of plots."""
