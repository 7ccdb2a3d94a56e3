<launch>
  <arg name="scenario" default="default" description="A scenario file, or the name of a shipped one"/>
  <arg name="record" default="" description="A new folder, to be given a recording of the run"/>
  <arg name="autostart" default="true" description="Start the task at once, instead of holding still"/>
  <arg name="action" default="false" description="Serve RunJob, which needs compliant_control_interfaces"/>
  <arg name="rviz" default="false" description="Show the arm in RViz"/>
  <arg name="domain" default="77" description="The ROS_DOMAIN_ID of the simulation"/>

  <!-- Loopback, a domain and a namespace of its own: these commands cannot reach a real arm. -->
  <group>
    <set_env name="ROS_DOMAIN_ID" value="$(var domain)"/>
    <include file="$(dirname)/loopback.xml"/>

    <!-- First, so that no node is left running if a package is missing. -->
    <include file="$(dirname)/rviz.xml" if="$(var rviz)">
      <arg name="scenario" value="$(var scenario)"/>
      <arg name="namespace" value="/sim"/>
    </include>

    <!-- A scenario's topics and manager may be absolute, so here they get their usual names.
         With driver.interface: position, effort_commands becomes position_commands. -->
    <node pkg="compliant_control" exec="plant_node" namespace="/sim" output="screen">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="driver.state_topic" value="joint_states"/>
      <param name="driver.wrench_topic" value="wrench"/>
      <param name="driver.command_topic" value="effort_commands"/>
      <param name="driver.tool_topic" value="tool_on"/>
      <param name="driver.manager" value="controller_manager"/>
      <param name="record" value="$(var record)" type="str"/>
    </node>
    <node pkg="compliant_control" exec="controller_node" namespace="/sim" output="screen">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="driver.state_topic" value="joint_states"/>
      <param name="driver.wrench_topic" value="wrench"/>
      <param name="driver.command_topic" value="effort_commands"/>
      <param name="driver.tool_topic" value="tool_on"/>
      <param name="driver.manager" value="controller_manager"/>
      <param name="record" value="$(var record)" type="str"/>
      <param name="autostart" value="$(var autostart)"/>
    </node>
    <node pkg="compliant_control" exec="job_server" namespace="/sim" output="screen" if="$(var action)"/>
  </group>
</launch>
