<?xml version="1.0"?>
<!-- One leg of a Stewart platform: a universal joint, a stroke, and a ball at the tip. -->
<robot name="platform_leg">
  <material name="grey"><color rgba="0.72 0.75 0.8 1"/></material>
  <material name="blue"><color rgba="0.16 0.38 0.68 1"/></material>
  <link name="foot">
    <visual>
      <geometry><sphere radius="0.05"/></geometry>
      <material name="grey"/>
    </visual>
  </link>
  <joint name="roll" type="revolute">
    <parent link="foot"/>
    <child link="cross"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.3" upper="1.3" effort="1" velocity="5"/>
  </joint>
  <link name="cross">
    <inertial>
      <mass value="0.5"/>
      <inertia ixx="0.0004" iyy="0.0004" izz="0.0006" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.015" length="0.12"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <joint name="pitch" type="revolute">
    <parent link="cross"/>
    <child link="barrel"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.3" upper="1.3" effort="1" velocity="5"/>
  </joint>
  <link name="barrel">
    <inertial>
      <origin xyz="0 0 0.35"/>
      <mass value="10"/>
      <inertia ixx="0.54" iyy="0.54" izz="0.012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.4"/>
      <geometry><cylinder radius="0.04" length="0.8"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <joint name="stroke" type="prismatic">
    <parent link="barrel"/>
    <child link="rod"/>
    <origin xyz="0 0 1.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.33" upper="0.33" effort="4000" velocity="1.5"/>
  </joint>
  <link name="rod">
    <inertial>
      <origin xyz="0 0 -0.39"/>
      <mass value="4"/>
      <inertia ixx="0.2" iyy="0.2" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.39"/>
      <geometry><cylinder radius="0.022" length="0.78"/></geometry>
      <material name="grey"/>
    </visual>
    <visual>
      <geometry><sphere radius="0.04"/></geometry>
      <material name="grey"/>
    </visual>
  </link>
</robot>
