<?xml version="1.0"?>
<package format="3">
  <name>controller_manager_msgs</name>
  <version>0.0.0</version>
  <description>For tests only: two of ros2_control's service types, which have no wheel.</description>
  <maintainer email="maintainers@compliant-control.invalid">The compliant_control maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
