"""A researcher's own materials: a folder of spreadsheets, pictures and lexicons."""
