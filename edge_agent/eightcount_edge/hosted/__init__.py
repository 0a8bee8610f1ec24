"""The rig of a hosted studio: what it tells the service, and what it does when told."""
