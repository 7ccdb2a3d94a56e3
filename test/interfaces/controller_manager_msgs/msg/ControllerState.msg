# Only the fields that the nodes use, so this cannot talk to a real controller_manager.
string name
string state
string type
string[] claimed_interfaces
