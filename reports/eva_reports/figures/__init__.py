"""Each function takes a finished table, whose columns its docstring names, and gives a Figure."""
