"""Cameras, their clocks, calibration and triangulation."""
