"""ROS messages as bytes, for the nodes and for bags alike. This needs no ROS."""
