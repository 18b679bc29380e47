"""The hard examples, for which a whole site is recorded, with a home page and a search."""
