"""Kills every part of a running Eightcount in mid-take, cuts a rig's link, and checks that nothing was lost."""
