"""Pull quotes from legislative hearings, as the thesis made them for the Digital Democracy project."""
