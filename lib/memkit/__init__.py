"""Long-term memory for coding agents."""

VERSION = "0.3.0"
