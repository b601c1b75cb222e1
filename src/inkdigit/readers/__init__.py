"""Pages, cheques and forms: each is a way to locate, and a way to put records together."""
