"""What the rating tool keeps."""
