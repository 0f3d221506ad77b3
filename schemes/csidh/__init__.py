"""CSIDH-512, on the public API alone."""
