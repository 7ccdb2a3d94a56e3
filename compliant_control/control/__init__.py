"""The law, its observer, its phases and its limits. `Controller.step` ties them together."""
