"""A study folder, from `init` to `report`."""
