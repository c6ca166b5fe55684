"""Errors that are the caller's to fix. Anything else that whisk raises is a bug in whisk."""


class WhiskError(Exception):
    """A mistake in input, settings or setup. The message is complete and fit to show."""


class FormatError(WhiskError):
    """Bytes that are not a record or a saved state that this version can read."""


class NotFoundError(WhiskError):
    """A stream, theme or text that does not exist."""
