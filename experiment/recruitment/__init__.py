"""Who takes part: recruiters, the choice of list, and the screening of people and runs."""
