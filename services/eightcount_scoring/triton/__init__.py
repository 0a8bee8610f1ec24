"""Serving the networks with Triton: its model repository, and our client."""
