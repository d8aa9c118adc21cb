"""The screen of one root, and the parts that it is made of."""
