"""Chains of (2, 2)-isogenies from a product of two curves to another. firmware/theta/ runs them."""
