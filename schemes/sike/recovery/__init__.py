"""The key recovery of 2022, for teaching. firmware/sike/recovery/ has its C."""
