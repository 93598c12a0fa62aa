"""Ops, and its two implementations: PyTorch and an ONNX graph builder."""
