"""The eightcount command."""
