"""A project's connection to GitHub, and a client of its API. It knows nothing of measuring."""
