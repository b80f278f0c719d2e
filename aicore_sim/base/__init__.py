"""What every room needs: errors, the bundled files, TOML and the progress line."""
