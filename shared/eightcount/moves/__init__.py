"""Key poses, and finding the moves that a teacher has named."""
