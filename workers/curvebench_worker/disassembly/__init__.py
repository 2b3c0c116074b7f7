"""Lists an image's instructions with their cycles, for `run --profile` and the dashboard."""
