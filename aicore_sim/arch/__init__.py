"""The hardware as data: architectures, chips and element types."""
