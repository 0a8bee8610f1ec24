"""What services, rigs and the gateway agree on: stubs made from proto/, subjects, limits and errors."""
