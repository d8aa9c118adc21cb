"""The detail of the one record in view, which needs the whole record and the board."""
