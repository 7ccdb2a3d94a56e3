# A six-joint arm with a UR's gearboxes wipes a cylinder. Its rotors and delay are known.
extends: six_joint
robot: {rotor_inertia: [1.7, 1.7, 1.7, 0.3, 0.3, 0.3]}
control: {rate: 500}
driver: {delay: 0.006}
plant: {arm: ur, mass_scale: 1.05, stiffness: 50000}
