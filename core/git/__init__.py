"""Questions to git, and the merge. It knows no record and no Board."""
