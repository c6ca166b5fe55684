"""The `whisk` command: one module a subcommand."""
