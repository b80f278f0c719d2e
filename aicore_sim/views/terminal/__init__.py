"""The report as text, printed with Rich."""
