"""From the rows of a snapshot to lists, links and counts, shared by the screen and the reports."""
