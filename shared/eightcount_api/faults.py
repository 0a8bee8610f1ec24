"""Words in a rig's health that the services go by. Released rigs send them, so they cannot change."""

DARK = "its lens is covered, or the room is dark"
