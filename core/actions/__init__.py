"""Every write a user can ask for, each declared once."""
