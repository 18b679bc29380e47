"""`capture --manifest`: many examples from one file, with one login."""
