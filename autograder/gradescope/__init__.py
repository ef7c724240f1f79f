"""A Gradescope autograder: `bundle` writes the zip, and `run` is what runs inside it."""
