<launch>
  <arg name="scenario" description="A scenario file, or the name of a shipped one"/>
  <arg name="namespace" default="/" description="The namespace of both nodes"/>
  <arg name="dry_run" default="false" description="Compute everything and command nothing"/>
  <arg name="autostart" default="false" description="Start the task at once, instead of holding still"/>
  <arg name="record" default="" description="A new folder, to be given a recording of the run"/>
  <arg name="joint_states" default="joint_states" description="Overrides driver.state_topic"/>
  <arg name="wrench" default="wrench" description="Overrides driver.wrench_topic"/>
  <arg name="effort_commands" default="effort_commands" description="Overrides driver.command_topic"/>
  <arg name="position_commands" default="position_commands"
       description="The same, with driver.interface: position"/>
  <arg name="robot_description" default="robot_description"
       description="The topic of the URDF, for a scenario without robot.urdf"/>
  <arg name="takeover_after" default="0.01" description="Seconds without a command, until the guard takes over"/>
  <arg name="action" default="false" description="Serve RunJob, which needs compliant_control_interfaces"/>
  <arg name="rviz" default="false" description="Show the arm in RViz"/>
  <arg name="fixed_frame" default="base_link" description="RViz's fixed frame"/>

  <group>
    <set_remap from="joint_states" to="$(var joint_states)"/>
    <set_remap from="wrench" to="$(var wrench)"/>
    <set_remap from="effort_commands" to="$(var effort_commands)"/>
    <set_remap from="position_commands" to="$(var position_commands)"/>
    <set_remap from="robot_description" to="$(var robot_description)"/>

    <!-- In a dry run another program may drive the arm, and a guard would answer its silence. -->
    <node pkg="compliant_control" exec="guard_node" namespace="$(var namespace)" output="screen"
          unless="$(var dry_run)">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="takeover_after" value="$(var takeover_after)"/>
    </node>
    <node pkg="compliant_control" exec="controller_node" namespace="$(var namespace)" output="screen">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="dry_run" value="$(var dry_run)"/>
      <param name="autostart" value="$(var autostart)"/>
      <param name="record" value="$(var record)" type="str"/>
      <param name="require_guard" value="true"/>
    </node>
    <node pkg="compliant_control" exec="job_server" namespace="$(var namespace)" output="screen"
          if="$(var action)"/>

    <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)" if="$(var rviz)"
          args="-d $(find-pkg-share compliant_control)/config/task.rviz -f $(var fixed_frame)"/>
  </group>
</launch>
