rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1798209027089787814
  duration:
    nanoseconds: 99000000
  message_count: 505
  topics_with_message_count:
  - topic_metadata:
      name: /joint_states
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 100
  - topic_metadata:
      name: /wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 100
  - topic_metadata:
      name: /recording/commands
      type: std_msgs/msg/Float64MultiArray
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 100
  - topic_metadata:
      name: /recording/telemetry
      type: std_msgs/msg/Float64MultiArray
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 100
  - topic_metadata:
      name: /recording/truth
      type: std_msgs/msg/Float64MultiArray
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 100
  - topic_metadata:
      name: /recording/manifest
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1\n  durability: 1\n \
        \ history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 1
  - topic_metadata:
      name: /recording/robot_description
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 1\n  durability: 1\n \
        \ history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
    message_count: 1
  - topic_metadata:
      name: /recording/requests
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 2
  - topic_metadata:
      name: /recording/outcome
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 1
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - recording_0.mcap
  files:
  - path: recording_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798209027089787814
    duration:
      nanoseconds: 99000000
    message_count: 505
