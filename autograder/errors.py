"""The error that users see as a message, without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the way forward."""
