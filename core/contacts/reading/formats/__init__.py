"""One module a file format. Each turns a file into blocks of numbers, and knows nothing of their meaning."""
