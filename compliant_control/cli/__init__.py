"""The command line: one file for each verb, and the frame that they share."""
