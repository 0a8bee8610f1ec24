"""The edge agent: a rig's cameras to live poses."""
