"""Long-term memory for coding agents."""

VERSION = "0.1.0"
