"""Reading with the models of the correctness experiments, which take a symbol to a cell."""
