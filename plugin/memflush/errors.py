"""The two ways in which memflush fails. Their messages are written for the user."""


class MemflushError(Exception):
    """Work failed. Nothing is lost, and the work stays pending."""


class InputError(MemflushError):
    """A file, an argument or a setting is wrong. The message names it."""
