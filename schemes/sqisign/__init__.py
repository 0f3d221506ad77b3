"""Verification of SQIsign 3.0's signatures, on the public API alone. It is unaudited, and cannot sign."""
