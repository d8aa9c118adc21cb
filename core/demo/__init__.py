"""A made-up guild, and simulated agents that work in it."""
