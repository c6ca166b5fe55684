"""The records that pass between the stages of whisk, and their versioned msgpack form."""
