"""Scoring summaries against reference summaries."""
