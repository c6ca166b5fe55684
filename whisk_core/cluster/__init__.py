"""The one stage that holds state: ledger, points and themes."""
