<?xml version="1.0"?>
<!-- A 19 kg arm with a spherical wrist and a 1 m reach. At zero it points straight up. -->
<robot name="six_joint_arm">
  <material name="grey"><color rgba="0.72 0.75 0.8 1"/></material>
  <material name="blue"><color rgba="0.16 0.38 0.68 1"/></material>
  <link name="base">
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.09" length="0.08"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.09" length="0.08"/></geometry>
    </collision>
  </link>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base"/>
    <child link="shoulder"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="150" velocity="2.5"/>
  </joint>
  <link name="shoulder">
    <inertial>
      <origin xyz="0 0 0.11"/>
      <mass value="4.5"/>
      <inertia ixx="0.035" iyy="0.035" izz="0.015" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.065" length="0.16"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.065" length="0.16"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.2" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.07" length="0.16"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.2" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.07" length="0.16"/></geometry>
    </collision>
  </link>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="150" velocity="2.5"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.21"/>
      <mass value="7"/>
      <inertia ixx="0.15" iyy="0.15" izz="0.014" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.225"/>
      <geometry><cylinder radius="0.048" length="0.45"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.225"/>
      <geometry><cylinder radius="0.048" length="0.45"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.45" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.056" length="0.13"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.45" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.056" length="0.13"/></geometry>
    </collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.45"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="100" velocity="3"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.11"/>
      <mass value="3"/>
      <inertia ixx="0.022" iyy="0.022" izz="0.004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.12"/>
      <geometry><cylinder radius="0.04" length="0.24"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.12"/>
      <geometry><cylinder radius="0.04" length="0.24"/></geometry>
    </collision>
  </link>
  <joint name="forearm_roll" type="revolute">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.24"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="40" velocity="3"/>
  </joint>
  <link name="wrist">
    <inertial>
      <origin xyz="0 0 0.1"/>
      <mass value="2"/>
      <inertia ixx="0.008" iyy="0.008" izz="0.003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.034" length="0.16"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.034" length="0.16"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.16" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.042" length="0.09"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.16" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.042" length="0.09"/></geometry>
    </collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="wrist"/>
    <child link="hand"/>
    <origin xyz="0 0 0.16"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="40" velocity="3"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.03"/>
      <mass value="1.4"/>
      <inertia ixx="0.003" iyy="0.003" izz="0.0016" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.032" length="0.08"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.032" length="0.08"/></geometry>
    </collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="hand"/>
    <child link="flange"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="20" velocity="3"/>
  </joint>
  <link name="flange">
    <inertial>
      <origin xyz="0 0 0.02"/>
      <mass value="0.8"/>
      <inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.012"/>
      <geometry><cylinder radius="0.036" length="0.024"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.012"/>
      <geometry><cylinder radius="0.036" length="0.024"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.057"/>
      <geometry><cylinder radius="0.006" length="0.066"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.057"/>
      <geometry><cylinder radius="0.006" length="0.066"/></geometry>
    </collision>
  </link>
  <joint name="tool_mount" type="fixed">
    <parent link="flange"/>
    <child link="tool"/>
    <origin xyz="0 0 0.1"/>
  </joint>
  <link name="tool">
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.01"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.01"/></geometry>
    </collision>
  </link>
</robot>
