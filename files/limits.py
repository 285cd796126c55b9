"""What every limit on a file's size shares."""

from ..errors import InputError

MEGABYTE = 1_000_000


def too_large(source: object, limit: int) -> InputError:
    return InputError(f"{source}: larger than the limit of {limit / MEGABYTE:g} MB.")
