"""Files in, records out: inputs, workers, writers and resuming."""
