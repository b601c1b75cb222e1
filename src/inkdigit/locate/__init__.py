"""Step 1. A page becomes regions, each of which may hold one field."""
