# A field of a memory is declared once, in memory.py, and every command then carries it.

load support/sandbox

setup() {
  sandbox
  repo billing https://example.com/acme/billing
  git config user.name Author
}

@test "each field with a flag is stored, listed, stored again and edited" {
  py props/fields.py store_and_edit
}

@test "each field with a flag survives a merge" {
  py props/fields.py merge
}

@test "each field of a note survives export and import" {
  py props/fields.py export_and_import
}

@test "each field with a flag is brought up to date by a reimport" {
  py props/fields.py reimport
}

@test "each field with a flag is shared, and no personal one" {
  py props/fields.py share
}
