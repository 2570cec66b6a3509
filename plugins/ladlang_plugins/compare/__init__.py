"""Reasoning about pattern sets."""
