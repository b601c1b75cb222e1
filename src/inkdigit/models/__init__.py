"""The model files, and the networks in them."""
