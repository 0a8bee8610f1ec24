"""Classes, homework, and what teachers say of a take."""
