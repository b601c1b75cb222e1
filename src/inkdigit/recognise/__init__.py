"""Step 2. Regions become evidence. Nothing is judged here."""
