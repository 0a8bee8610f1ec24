"""What every service needs: settings, identity, gRPC, the bus, the database, blobs, logs and metrics."""
