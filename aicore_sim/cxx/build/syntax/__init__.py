"""Reading C++: a file's text, a preprocessed unit, its syntax tree, and the device code in it."""
