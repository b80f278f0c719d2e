"""The Vector unit's calls, a family to a module."""
