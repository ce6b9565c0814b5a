"""This package holds the parts of scripts/soak."""
