"""The second stage: faults, the phase, and the gains that the arm has shown it can take."""
