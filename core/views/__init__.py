"""From a snapshot to rows and details, shared by the screen and the reports."""
