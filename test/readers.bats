#!/usr/bin/env bats
# The parts of capture: reading transcripts, and finding memories in their turns.

load support/sandbox

@test "real transcripts give what was typed and answered, and nothing else" {
  py props/readers.py real_transcripts
}

@test "Copilot CLI, Qwen Code and pi give the same turns, actions, summary and title for the same work" {
  py props/readers.py port_work
}

@test "what Copilot CLI, Qwen Code and pi put in the human's name is not a human turn" {
  py props/readers.py relayed_text
}

@test "opencode 1, 2 and upgraded databases give the same kind of turns, and are left as they were" {
  py props/readers.py real_databases
}

@test "a database in use gives each new turn once it is whole" {
  py props/readers.py database_in_use
}

@test "an opencode export gives the same session as the database" {
  py props/readers.py exports
}

@test "a transcript read as it grows, cut anywhere, gives each turn once" {
  py props/readers.py growth
}

@test "a rewritten or truncated transcript is read from the start" {
  py props/readers.py rewriting
}

@test "a file as editors save it reads the same, or the cause is named" {
  py props/readers.py saved_forms
}

@test "the plain form keeps names, times and projects, and counts bad lines" {
  py props/readers.py plain_form
}

@test "text that no human typed is not a human turn" {
  py props/readers.py machine_text
}

@test "a message queued while Claude Code works counts once" {
  py props/readers.py queued_messages
}

@test "private spans and our own block are dropped in any escaping" {
  py props/readers.py hidden_spans
}

@test "an opencode command gives its arguments, wherever its template is kept" {
  py props/readers.py templates
}

@test "sources are found by the environment and recognised by content" {
  py props/readers.py finding
}

@test "records past the limits are skipped and counted within 256 MB" {
  py props/readers.py limits
}

@test "fields of the wrong type never stop a reader" {
  py props/readers.py wrong_types
}

@test "rules find lasting statements, with their category, scope and evidence" {
  py props/rules.py lasting
}

@test "rules pass over tasks, questions, pasted text and what was taken back" {
  py props/rules.py junk
}

@test "rules give at most three candidates for any text, each with a verbatim quote" {
  py props/rules.py any_text
}

@test "the prompt cuts a long turn, and keeps the transcript as data" {
  py props/rules.py data
}

@test "a reply is parsed through fences, chatter and wrong types, or refused" {
  py props/rules.py replies
}

@test "a candidate is kept only if it quotes a human turn" {
  py props/rules.py grounding
}
