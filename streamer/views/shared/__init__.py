"""The words, rows and bars that several views share, so that they all say the same."""
