"""From a record to its rows: plain data that depends on one file alone."""
