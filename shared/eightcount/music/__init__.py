"""Beats, the count grid, and aligning two recordings of one tune."""
