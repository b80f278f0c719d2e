"""What recording, checking, timing and viewing share. It is all plain data."""
