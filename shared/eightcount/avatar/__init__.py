"""From joints to the bone rotations of a figure, and fitting a studio's own model to them."""
