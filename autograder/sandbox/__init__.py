"""Run student code in a confined process that only computes."""
