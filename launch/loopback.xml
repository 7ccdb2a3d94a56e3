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
  <unset_env name="ZENOH_SESSION_CONFIG_URI"/>
  <unset_env name="ZENOH_CONFIG_OVERRIDE"/>
</launch>
