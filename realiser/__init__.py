"""Attribute sets to phrases, and entities to pictures."""

lazy from .annotation.proposals import annotate as annotate
lazy from .annotation.proposals import propose_annotations as propose_annotations
lazy from .loading import languages as languages
lazy from .phrases import Realiser as Realiser
lazy from .phrases import Setting as Setting
lazy from .phrases import realise as realise
lazy from .phrases import sayable as sayable
lazy from .pictures import Picture as Picture
lazy from .pictures import can_draw as can_draw
lazy from .pictures import checked_picture as checked_picture
lazy from .pictures import draw as draw
