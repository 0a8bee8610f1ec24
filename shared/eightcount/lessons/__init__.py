"""Making a lesson of a recording: what a teacher changes, and what they should be warned of."""
