"""The stimuli: furniture and people that we draw, and checks on a researcher's own pictures."""

from ...files.pictures.checking import checked_picture
from ...files.pictures.picture import Picture
from .drawing import can_draw, draw

__all__ = ["Picture", "can_draw", "checked_picture", "draw"]
