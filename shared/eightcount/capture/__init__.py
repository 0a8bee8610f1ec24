"""Frames to motion."""
