"""Prepares Google's pose networks for the wheel. It runs at build time, and is not installed."""
