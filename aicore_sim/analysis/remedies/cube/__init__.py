"""The kinds of advice for launches with Cube cores."""
