"""The commands, one to a file. Each returns its exit status, and imports only the views it uses."""
