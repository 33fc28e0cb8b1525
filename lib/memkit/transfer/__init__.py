"""Imports other tools' files, keeps those memories in step with them, and exports."""
