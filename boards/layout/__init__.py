"""Placement, routing and sign-off, for any family and any design. series7/ adapts them to one family."""
