"""From a speaker's words back to attributes: what `refexp annotate` proposes."""
