# Development tools: where they are kept, and how each kind is installed. Sourced by test/run and .ci/run.
# Installing is the only step that sees the caller's environment.

MEM_TEST_TOOLS=${MEM_TEST_TOOLS:-${TMPDIR:-/tmp}/memkit-tools-$(id -u)}
mkdir -p "$MEM_TEST_TOOLS"
if [ ! -O "$MEM_TEST_TOOLS" ]; then
  echo "$MEM_TEST_TOOLS belongs to another user; set MEM_TEST_TOOLS to a folder of yours" >&2
  exit 1
fi

# once NAME COMMAND...: run COMMAND unless the same command already filled the tools folder NAME.
once() {
  local stamp=$MEM_TEST_TOOLS/$1.done
  shift
  [ "$(cat "$stamp" 2>/dev/null)" != "$*" ] || return 0
  echo "installing $(basename "$stamp" .done)" >&2
  "$@" >&2 && printf '%s\n' "$*" >"$stamp"
}

# npm_tool NAME PACKAGE...: gives $MEM_TEST_TOOLS/NAME/node_modules.
npm_tool() {
  local name=$1
  shift
  once "$name" npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$MEM_TEST_TOOLS/$name" "$@"
}

# pip_tool NAME PACKAGE...: gives the virtual environment $MEM_TEST_TOOLS/NAME.
pip_tool() {
  once "$1" make_venv "$@"
}

make_venv() {
  local venv=$MEM_TEST_TOOLS/$1
  shift
  python3 -m venv --clear "$venv" && "$venv/bin/pip" install --quiet "$@"
}

# install_conda NAME PACKAGE...
install_conda() {
  command -v micromamba >/dev/null || {
    echo "micromamba is needed to install $1: https://mamba.readthedocs.io" >&2
    return 1
  }
  rm -rf "${MEM_TEST_TOOLS:?}/$1"
  micromamba create --yes --quiet --prefix "$MEM_TEST_TOOLS/$1" --override-channels --channel conda-forge "${@:2}"
}

# Prints the path of bats, after fetching it if the machine has none.
find_bats() {
  command -v bats && return
  if command -v npm >/dev/null; then
    npm_tool bats bats@1 && echo "$MEM_TEST_TOOLS/bats/node_modules/bats/bin/bats"
  else
    once bats-core git clone --quiet --depth 1 --branch v1.11.1 https://github.com/bats-core/bats-core "$MEM_TEST_TOOLS/bats-core" &&
      echo "$MEM_TEST_TOOLS/bats-core/bin/bats"
  fi
}
