"""./dev package: the program and its libraries as one archive."""
