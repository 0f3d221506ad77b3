"""The cache, the package's own files, and finding and installing programs."""
