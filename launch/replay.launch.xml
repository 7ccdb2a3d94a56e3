<launch>
  <arg name="scenario" description="A scenario file, or the name of a shipped one"/>
  <arg name="bag" default="" description="The bag to play. Without one, run ros2 bag play --clock yourself"/>
  <arg name="joint_states" default="/joint_states" description="The bag's topic of joint states"/>
  <arg name="wrench" default="/wrench" description="The bag's topic of wrenches"/>
  <arg name="loop" default="false" description="Play the bag again and again"/>
  <arg name="delay" default="5" description="Seconds before it plays, for the node to start"/>
  <arg name="rviz" default="false" description="Show the arm in RViz"/>
  <arg name="domain" default="78" description="The ROS_DOMAIN_ID of the replay"/>

  <!-- The node has no command publisher, the bag's commands are not played, and nothing leaves
       loopback or this domain: a replay cannot reach a real arm. -->
  <group>
    <set_env name="ROS_DOMAIN_ID" value="$(var domain)"/>
    <include file="$(dirname)/loopback.xml"/>

    <!-- First, so that no node is left running if a package is missing. -->
    <include file="$(dirname)/rviz.xml" if="$(var rviz)">
      <arg name="scenario" value="$(var scenario)"/>
      <arg name="namespace" value="/replay"/>
      <arg name="joint_states" value="$(var joint_states)"/>
      <arg name="use_sim_time" value="true"/>
    </include>

    <node pkg="compliant_control" exec="controller_node" namespace="/replay" output="screen">
      <param name="scenario" value="$(var scenario)" type="str"/>
      <param name="driver.state_topic" value="$(var joint_states)"/>
      <param name="driver.wrench_topic" value="$(var wrench)"/>
      <param name="driver.lockstep" value="false"/>
      <param name="use_sim_time" value="true"/>
      <param name="dry_run" value="true"/>
      <param name="autostart" value="true"/>
      <param name="priority" value="0"/>
    </node>
    <group if="$(eval '&quot;$(var bag)&quot; != &quot;&quot;')">
      <executable unless="$(var loop)" output="screen"
                  cmd="ros2 bag play $(var bag) --clock 200 --delay $(var delay) --topics $(var joint_states) $(var wrench)"/>
      <executable if="$(var loop)" output="screen"
                  cmd="ros2 bag play $(var bag) --loop --clock 200 --delay $(var delay) --topics $(var joint_states) $(var wrench)"/>
    </group>
  </group>
</launch>
