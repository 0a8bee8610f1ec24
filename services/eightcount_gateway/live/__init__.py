"""The WebSocket at /api/live: the clock, poses, scores and take control."""
