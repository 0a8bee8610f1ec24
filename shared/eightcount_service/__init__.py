"""What every service needs: settings, identity, gRPC, the bus, the database, blobs, logs and metrics."""

import os

# We fork only to run another program. gRPC's fork handlers would start its threads again in the child, and they
# crash it when its files are closed. gRPC reads this when it makes its first channel or server.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
