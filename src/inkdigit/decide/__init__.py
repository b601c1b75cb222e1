"""Step 3. Evidence becomes a verdict: one fitted confidence, then the rules."""
