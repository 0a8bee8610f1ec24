"""Many synthetic dancers on one real `eightcount up`."""
