"""SIKE, the key encapsulation that every bitstream boots. It was broken in 2022 and protects nothing."""
