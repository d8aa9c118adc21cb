"""From the disk to a snapshot: finding a root, reading its files and its lock."""
