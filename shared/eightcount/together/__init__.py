"""Dancing together: a group's synchrony, and couples."""
