"""What is kept for finding moves."""
