"""The schemes. A new one is a folder here, a folder in firmware/, and an entry in soc/fits.py."""
