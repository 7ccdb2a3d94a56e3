"""The topics that an arm's driver speaks."""
