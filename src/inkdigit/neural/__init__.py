"""The networks at reading time, on ONNX Runtime, and the files they come in."""
