"""The code behind a record, read from git: what the record links to, and the diff of that."""
