"""The staff side of nlplab: cases, the confined runner, nbgrader plug-ins, reports and the CLI."""
