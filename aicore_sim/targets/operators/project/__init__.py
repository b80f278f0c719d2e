"""Reads an operator's folder and its repository as the vendor's build would, without compiling."""
