"""Solves and stores each rig's cameras."""
