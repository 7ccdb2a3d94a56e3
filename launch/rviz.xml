<!-- RViz and the transforms, for an arm that has no bring-up of its own. Included by the others. -->
<launch>
  <arg name="scenario"/>
  <arg name="namespace"/>
  <arg name="joint_states" default="joint_states"/>
  <arg name="use_sim_time" default="false"/>

  <let name="describe" value="python3 -m compliant_control.ros.description"/>
  <let name="root_frame" value="$(command '$(var describe) root_frame &quot;$(var scenario)&quot;' warn)"/>
  <node pkg="robot_state_publisher" exec="robot_state_publisher" namespace="$(var namespace)">
    <param name="robot_description" type="str"
           value="$(command '$(var describe) urdf &quot;$(var scenario)&quot;' warn)"/>
    <param name="publish_frequency" value="60.0"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="joint_states" to="$(var joint_states)"/>
  </node>
  <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)"
        args="-d $(find-pkg-share compliant_control)/config/task.rviz -f $(var root_frame)">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
