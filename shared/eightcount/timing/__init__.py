"""Clocks and timelines: from when a pose was seen to where the music was."""
