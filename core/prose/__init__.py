"""What a text points to: records, earlier rounds, waits, commits and files. It knows no git."""
