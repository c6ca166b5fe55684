"""The shells around the core: readers, reports, services and the `whisk` command."""
