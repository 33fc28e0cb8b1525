"""Long-term memory for coding agents."""

VERSION = "0.2.0"
