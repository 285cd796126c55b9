"""The report on an identification experiment, one file a group of sections."""
