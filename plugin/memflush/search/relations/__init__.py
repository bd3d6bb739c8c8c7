"""Facts that speak of the same thing: the graph that the index derives from the notes, and walks over it."""
