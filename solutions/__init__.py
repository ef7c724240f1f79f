"""Every answer and marking guide. For staff only: nothing here is released."""
