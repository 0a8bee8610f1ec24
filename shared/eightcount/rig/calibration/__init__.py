"""Camera poses, lags and the room, from one person moving. `solve.calibrate` is the way in."""
