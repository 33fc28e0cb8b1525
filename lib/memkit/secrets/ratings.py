"""Names how much a value looks like a secret, and what takes a secret's place."""

REDACTED = "[REDACTED]"
# In order: `$TOKEN`, `config.value`, `swordfish`, `db-prod-2`, `blue-door-42`, `S3cr3t!`, and what a machine makes.
NOTHING, CODE, WORD, NAME, CHOSEN, ODD, RANDOM, NEVER = range(8)
