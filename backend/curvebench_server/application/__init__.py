"""Puts the features together into a running server."""
