"""Decoding video, running the pose networks and following people."""
