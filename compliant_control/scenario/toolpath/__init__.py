"""Tool paths as CAM systems and scripts write them: CSV, G-code and APT."""
