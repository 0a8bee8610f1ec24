"""Rehearsals: the takes of a group or a couple, on one clock."""
