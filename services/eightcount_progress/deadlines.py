"""How long a take waits for each thing."""

from datetime import timedelta

# For a silent screen or rig. An outage of three minutes must not have a take reviewed twice.
PATIENCE = timedelta(minutes=5)
# For the screen's own timeline, once the end has been guessed.
CORRECTION = timedelta(days=1)
# For the end of a take of the whole floor, whose tracks can be handed over only once.
FLOOR_CHUNKS = timedelta(hours=12)
HAND_IN = timedelta(days=1)
# The event that queues a video is kept no longer.
TRACKING = timedelta(days=14)
# For an upload or a worker that was still writing when its blob was deleted.
LAST_WRITE = timedelta(hours=1)
# For a screen to ask again, when it did not hear that its take had started.
STARTING_AGAIN = timedelta(seconds=30)
CONSENT_CHECK = timedelta(seconds=30)
# After this, the sweep takes over work that a replica had begun.
TAKEOVER = timedelta(seconds=10)
