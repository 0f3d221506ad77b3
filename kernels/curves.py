"""A face for formula files, which import the curves' types and helpers from here."""

from ..schemes.curves import *  # noqa: F403
from ..schemes.curves import _against_kernel, _sum  # noqa: F401
