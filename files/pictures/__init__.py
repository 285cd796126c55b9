"""Users' picture files: found, checked, and stripped of all but their looks."""
