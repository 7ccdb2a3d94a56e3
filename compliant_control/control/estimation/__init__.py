"""The first stage: what the measurements say of the arm, the wrench and the contact."""
