"""MIKE, a key exchange in dimension 4 (ePrint 2026/2377). firmware/mike/ has its C."""
