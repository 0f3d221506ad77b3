"""Key generation and signing. firmware/sqisign/signer/ has the C, and model.py the same in Python."""
