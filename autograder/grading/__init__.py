"""Grade one submission, or a class in parallel. Nothing here imports nbgrader."""
