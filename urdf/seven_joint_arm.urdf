<?xml version="1.0"?>
<!-- An arm with the lengths, masses and limits of a KUKA LBR iiwa 14. Each link has the inertia
     of a solid cylinder. -->
<robot name="seven_joint_arm">
  <link name="link_0"/>
  <joint name="joint_1" type="revolute">
    <parent link="link_0"/>
    <child link="link_1"/>
    <origin xyz="0 0 0.1575"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.967" upper="2.967" effort="320" velocity="1.48"/>
  </joint>
  <link name="link_1">
    <inertial>
      <origin xyz="0 -0.014 0.097"/>
      <mass value="6.4"/>
      <inertia ixx="0.039" iyy="0.039" izz="0.016" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0 0 0.2025"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.094" upper="2.094" effort="320" velocity="1.48"/>
  </joint>
  <link name="link_2">
    <inertial>
      <origin xyz="0 0.003 0.064"/>
      <mass value="7.89"/>
      <inertia ixx="0.048" iyy="0.048" izz="0.019" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0 0 0.2045"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.967" upper="2.967" effort="176" velocity="1.74"/>
  </joint>
  <link name="link_3">
    <inertial>
      <origin xyz="0 0.019 0.126"/>
      <mass value="2.54"/>
      <inertia ixx="0.013" iyy="0.013" izz="0.0046" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="link_3"/>
    <child link="link_4"/>
    <origin xyz="0 0 0.2155"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.094" upper="2.094" effort="176" velocity="1.3"/>
  </joint>
  <link name="link_4">
    <inertial>
      <origin xyz="0 -0.009 0.086"/>
      <mass value="4.82"/>
      <inertia ixx="0.024" iyy="0.024" izz="0.0087" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="joint_5" type="revolute">
    <parent link="link_4"/>
    <child link="link_5"/>
    <origin xyz="0 0 0.1845"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.967" upper="2.967" effort="110" velocity="2.26"/>
  </joint>
  <link name="link_5">
    <inertial>
      <origin xyz="0 -0.013 0.094"/>
      <mass value="1.76"/>
      <inertia ixx="0.0072" iyy="0.0072" izz="0.0027" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="joint_6" type="revolute">
    <parent link="link_5"/>
    <child link="link_6"/>
    <origin xyz="0 0 0.2155"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.094" upper="2.094" effort="40" velocity="2.35"/>
  </joint>
  <link name="link_6">
    <inertial>
      <origin xyz="0 -0.002 0.016"/>
      <mass value="2.5"/>
      <inertia ixx="0.0049" iyy="0.0049" izz="0.0038" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="joint_7" type="revolute">
    <parent link="link_6"/>
    <child link="link_7"/>
    <origin xyz="0 0 0.081"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.054" upper="3.054" effort="40" velocity="2.35"/>
  </joint>
  <link name="link_7">
    <inertial>
      <origin xyz="0 0 0.0096"/>
      <mass value="0.42"/>
      <inertia ixx="0.00032" iyy="0.00032" izz="0.00053" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="flange" type="fixed">
    <parent link="link_7"/>
    <child link="tool"/>
    <origin xyz="0 0 0.045"/>
  </joint>
  <link name="tool"/>
</robot>
