"""The user's own commands: one runner, which keys, rules and `dispatch` share."""
