"""The demo studio. Its members are roles, not people, and all its dancing is synthetic."""
