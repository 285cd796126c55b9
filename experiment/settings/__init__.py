"""What a researcher writes: `study.toml`, and translations of the pages."""
