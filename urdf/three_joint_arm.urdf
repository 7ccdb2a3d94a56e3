<?xml version="1.0"?>
<!-- The arm of C. S. Yoon, Compliant Control of Constrained Robot Manipulators (1989), table 1.
     At zero, link 2 is horizontal and link 3 points up. The table gives no centres of mass,
     limits or shapes, nor link 1's inertia about a horizontal axis: those are ours. -->
<robot name="three_joint_arm">
  <material name="grey"><color rgba="0.72 0.75 0.8 1"/></material>
  <material name="blue"><color rgba="0.16 0.38 0.68 1"/></material>
  <link name="base">
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.14" length="0.04"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.14" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="joint_1" type="revolute">
    <parent link="base"/>
    <child link="link_1"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="200" velocity="3"/>
  </joint>
  <link name="link_1">
    <inertial>
      <origin xyz="0 0 0.4"/>
      <mass value="15"/>
      <inertia ixx="2.4" iyy="2.4" izz="3.2" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.4"/>
      <geometry><cylinder radius="0.06" length="0.72"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.4"/>
      <geometry><cylinder radius="0.06" length="0.72"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.8" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.07" length="0.16"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.8" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.07" length="0.16"/></geometry>
    </collision>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0 0 0.8"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1.6" upper="1.9" effort="200" velocity="3"/>
  </joint>
  <link name="link_2">
    <inertial>
      <origin xyz="0.35 0 0"/>
      <mass value="10"/>
      <inertia ixx="0.41" iyy="1.63" izz="1.63" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.35 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.045" length="0.7"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0.35 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.045" length="0.7"/></geometry>
    </collision>
    <visual>
      <origin xyz="0.7 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.055" length="0.12"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0.7 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.055" length="0.12"/></geometry>
    </collision>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0.7 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-4.3" upper="1.2" effort="200" velocity="3"/>
  </joint>
  <link name="link_3">
    <inertial>
      <origin xyz="0 0 0.25"/>
      <mass value="7"/>
      <inertia ixx="0.84" iyy="0.84" izz="0.21" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.19"/>
      <geometry><cylinder radius="0.03" length="0.38"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.19"/>
      <geometry><cylinder radius="0.03" length="0.38"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.435"/>
      <geometry><cylinder radius="0.006" length="0.11"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.435"/>
      <geometry><cylinder radius="0.006" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="tool_mount" type="fixed">
    <parent link="link_3"/>
    <child link="tool"/>
    <origin xyz="0 0 0.5"/>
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
