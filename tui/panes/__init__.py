"""The panes of the workbench. Each takes the board, and says which row is selected."""
