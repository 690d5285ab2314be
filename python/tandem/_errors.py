"""Exceptions of two kinds at once, so that a handler for either catches them."""


class AssignmentError(IndexError, ValueError):
    """An index or a value in `x[key] = value` does not fit the array."""


class AmbiguousTruthError(ValueError, TypeError):
    """An array that is not one number was used as a condition."""
