"""The whole service on one machine, behind `eightcount up`."""
