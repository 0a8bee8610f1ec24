"""Trains the networks and writes them as ONNX. The only code that imports torch."""
