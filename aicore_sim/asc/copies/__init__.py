"""The calls that move bytes between memories."""
