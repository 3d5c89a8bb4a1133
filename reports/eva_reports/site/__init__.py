"""The static site of a continuous evaluation."""
