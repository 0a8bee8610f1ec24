"""Comparing a take with the teacher's motion: alignment, measures, scores and findings."""
