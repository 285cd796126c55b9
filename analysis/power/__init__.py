"""How many participants a design needs, by simulation."""
