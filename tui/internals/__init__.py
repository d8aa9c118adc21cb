"""All that reaches below Textual's public surface. A test fails when Textual changes underneath."""
