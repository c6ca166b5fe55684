"""How the default method chooses labels and quotes."""
