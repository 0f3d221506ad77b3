"""LiteSIKE: a LiteX system-on-chip for isogeny arithmetic. SIKE is broken and protects nothing."""

__version__ = "0.2.0"
