"""Runs the chart's pods with two replicas and three NATS servers, and restarts them all while a class dances."""
