"""Views as JSON and Markdown, each with its envelope."""
