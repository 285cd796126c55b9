"""The frozen design, as a study's database and its archives store it.

Collection and the report both read these types, so they stand below `experiment` and `analysis`.
"""
