"""USB cameras, network cameras and video files, as frames on the monotonic clock."""
