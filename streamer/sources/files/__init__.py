"""Files as users bring them: archives, encodings, lists and the layouts of trees."""
