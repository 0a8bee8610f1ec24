"""A leader and a follower: the features of Senecal, Nijdam and Magnenat Thalmann (2019), a review, and levels."""

BPM_RANGE = (40, 300)
