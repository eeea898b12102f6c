class InputError(Exception):
    """A problem that the user can fix. The message names the cause and the remedy, and is shown as it is."""


class Cancelled(Exception):
    """The user stopped the work."""
