"""What `check` finds. Each check looks at what it is given, and changes nothing."""
