<?xml version="1.0"?>
<package format="3">
  <name>compliant_control</name>
  <version>0.1.0</version>
  <description>Makes a torque-controlled arm press a tool on a surface while it follows a path.</description>
  <maintainer email="maintainers@compliant-control.invalid">The compliant_control maintainers</maintainer>
  <license>Apache-2.0</license>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
