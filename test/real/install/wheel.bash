# memkit itself, as pipx installs it from a git URL. It is built from the last commit, on every run.
# shellcheck disable=SC2154  # test/run sets root

pip_tool pipx pipx
PIPX_HOME="$MEM_TEST_TOOLS/pipx-home" PIPX_BIN_DIR="$MEM_TEST_TOOLS/installed by pipx" PIPX_MAN_DIR="$MEM_TEST_TOOLS/pipx-home/man" \
  "$MEM_TEST_TOOLS/pipx/bin/pipx" install --quiet --force "git+file://${root// /%20}" >/dev/null 2>"$MEM_TEST_TOOLS/pipx.log" ||
  { cat "$MEM_TEST_TOOLS/pipx.log" >&2 && exit 1; }
