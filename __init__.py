"""Find out whether people can identify what a generated description refers to.

scenes -> `generation` -> attribute sets -> `realiser` -> phrases -> `experiment` -> `analysis`
"""

__version__ = "0.2.0"
