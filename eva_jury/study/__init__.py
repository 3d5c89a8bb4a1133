"""The verbs: match, evaluate, compare, run, update."""
