"""What can go wrong. The messages are those of the program."""


class Error(Exception):
    """Something could not be done, such as drawing without an adapter."""


class InputError(Error, ValueError):
    """A scene, a file or a value was refused, and nothing has changed."""


class SceneWarning(UserWarning):
    """Something looks wrong, or one run of a sweep has failed, but the rest goes on."""
