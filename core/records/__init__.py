"""One frozen model for each kind of record that guild-cli stores."""
