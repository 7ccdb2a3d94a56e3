<!-- Keeps the nodes of the group that includes it on this machine. -->
<launch>
  <set_env name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="LOCALHOST"/>
  <set_env name="ROS_LOCALHOST_ONLY" value="1"/>
  <unset_env name="ROS_STATIC_PEERS"/>
  <unset_env name="ROS_DISCOVERY_SERVER"/>
  <unset_env name="ROS_SUPER_CLIENT"/>
  <unset_env name="FASTRTPS_DEFAULT_PROFILES_FILE"/>
  <unset_env name="FASTDDS_DEFAULT_PROFILES_FILE"/>
  <unset_env name="CYCLONEDDS_URI"/>
  <!-- Zenoh ignores the discovery range, and joins the router that may serve a real arm. -->
  <set_env name="RMW_IMPLEMENTATION" value="rmw_fastrtps_cpp"
           if="$(eval '\'$(env RMW_IMPLEMENTATION none)\' == \'rmw_zenoh_cpp\'')"/>
</launch>
