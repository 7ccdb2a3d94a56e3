# The dissertation's arm with the gearboxes, encoders, sensor and delay of a UR. It is 5 % heavier
# than the controller is told, and the controller is told nothing of the rest.
extends: default
plant: {arm: ur, mass_scale: 1.05, stiffness: 50000}
