"""Policies as ONNX files: playing one, and exporting a network as one. See docs/onnx.md."""
