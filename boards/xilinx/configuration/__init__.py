"""From a routed design's FASM to its bitstream. docs/open-flow.md lists the faults that this mends."""
