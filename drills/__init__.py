"""Kills every part of a running Eightcount in mid-take, cuts a rig's link, and checks that nothing was lost."""

import os

# Or gRPC prints a line each time a supervisor starts a process.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
