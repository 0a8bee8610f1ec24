"""A queue worker: uploaded files to motion."""
