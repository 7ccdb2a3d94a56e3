# A six-joint arm with a UR's gearboxes takes positions, and follows them 33 ms late.
extends: six_joint
control: {rate: 500}
driver: {interface: position, delay: 0.033}
plant: {arm: ur, mass_scale: 1.05, stiffness: 50000}
