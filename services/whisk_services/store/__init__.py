"""A live service's data folder: one SQLite database with the texts, their themes, summaries, events and state."""

from whisk_services.store.database import StorageError, Store
from whisk_services.store.reading import KeptText, Reader
from whisk_services.store.snapshot import Snapshot
from whisk_services.store.writing import Transaction

__all__ = ["KeptText", "Reader", "Snapshot", "StorageError", "Store", "Transaction"]
