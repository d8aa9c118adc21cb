"""The screens. Each owns its state, hands it down to widgets, and carries out commands."""
