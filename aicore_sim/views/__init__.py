"""Reports of a Result: text, files, comparisons, figures and the web page. None simulates."""
