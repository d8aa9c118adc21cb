"""What the records say together: their tables, and each task's rounds and waits. It knows no git."""
