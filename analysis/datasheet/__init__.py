"""The Human Evaluation Datasheet, HEDS 3.0 (Belz and Thomson 2024), as its web form loads it."""
