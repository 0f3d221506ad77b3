"""CSIDH-512's prime."""

from ...soc.fits import BY_NAME

CSIDH512 = BY_NAME["CSIDH-512"]
# The odd primes that divide p + 1.
DEGREES = tuple(n for n in range(3, 588, 2) if (CSIDH512.p + 1) % n == 0 and all(n % k for k in range(3, n)))
