"""Synthetic lines and pages, drawn from real glyphs, our own pen shapes and open fonts."""
