"""The HTTP API and the page, over a store and a backend that fills it."""
