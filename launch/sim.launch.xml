<launch>
  <arg name="scenario" default="default" description="A scenario file, or the name of a shipped one"/>
  <arg name="rviz" default="false" description="Show the arm in RViz"/>
  <arg name="domain" default="77" description="The ROS_DOMAIN_ID of the simulation"/>

  <!-- Loopback, a domain and a namespace of its own: these commands cannot reach a real arm. -->
  <group>
    <set_env name="ROS_DOMAIN_ID" value="$(var domain)"/>
    <set_env name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="LOCALHOST"/>
    <set_env name="ROS_LOCALHOST_ONLY" value="1"/>
    <unset_env name="ROS_STATIC_PEERS"/>
    <unset_env name="ROS_DISCOVERY_SERVER"/>
    <unset_env name="ROS_SUPER_CLIENT"/>
    <unset_env name="FASTRTPS_DEFAULT_PROFILES_FILE"/>
    <unset_env name="FASTDDS_DEFAULT_PROFILES_FILE"/>
    <unset_env name="CYCLONEDDS_URI"/>
    <unset_env name="ZENOH_SESSION_CONFIG_URI"/>
    <unset_env name="ZENOH_CONFIG_OVERRIDE"/>

    <!-- A scenario's topics may be absolute, so here they get their usual names. -->
    <node pkg="compliant_control" exec="plant_node" namespace="/sim" output="screen">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="driver.state_topic" value="joint_states"/>
      <param name="driver.wrench_topic" value="wrench"/>
      <param name="driver.command_topic" value="effort_commands"/>
    </node>
    <node pkg="compliant_control" exec="controller_node" namespace="/sim" output="screen">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="driver.state_topic" value="joint_states"/>
      <param name="driver.wrench_topic" value="wrench"/>
      <param name="driver.command_topic" value="effort_commands"/>
      <param name="autostart" value="true"/>
    </node>

    <group if="$(var rviz)">
      <let name="describe" value="python3 -m compliant_control.ros.description"/>
      <let name="root_frame" value="$(command '$(var describe) root_frame &quot;$(var scenario)&quot;' warn)"/>
      <node pkg="robot_state_publisher" exec="robot_state_publisher" namespace="/sim">
        <param name="robot_description" type="str"
               value="$(command '$(var describe) urdf &quot;$(var scenario)&quot;' warn)"/>
        <param name="publish_frequency" value="60.0"/>
      </node>
      <node pkg="rviz2" exec="rviz2" namespace="/sim"
            args="-d $(find-pkg-share compliant_control)/config/sim.rviz -f $(var root_frame)"/>
    </group>
  </group>
</launch>
