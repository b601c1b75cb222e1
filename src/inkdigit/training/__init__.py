"""Making models: synthesis, networks, training and export. The only code that needs torch."""
