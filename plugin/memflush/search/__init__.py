"""From a query to hits: the searcher, over relations, over the index, over a ranking that is pure."""
