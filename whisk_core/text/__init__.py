"""Sentences, words, stems, stop words and word vectors."""
