"""What every other folder needs: errors, phrases, files, the cache and the progress line."""
