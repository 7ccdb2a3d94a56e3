"""The last stage: a demand becomes a finite, bounded command."""
