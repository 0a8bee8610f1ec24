"""The skeleton, motion over time, and motion files."""
