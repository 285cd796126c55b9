"""What a participant does on a trial, and how the answer is judged."""
