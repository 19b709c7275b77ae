"""Giving corpora and results to other toolkits, and taking theirs."""
