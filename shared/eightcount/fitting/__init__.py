"""Fitting the scores to a teacher's ratings."""
