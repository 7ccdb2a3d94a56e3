"""Raw times, joint states and wrenches, made into measurements that a law can trust."""
