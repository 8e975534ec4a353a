# The Python for the tests and linters.
# shellcheck shell=bash

# Whether the interpreter $1 has every package that the requirements file $2 names.
has_requirements() {
  "$1" - "$2" 2>/dev/null <<'PYTHON'
import importlib.metadata, pathlib, re, sys
for name in re.findall(r"^[\w.-]+", pathlib.Path(sys.argv[1]).read_text(), re.MULTILINE):
    importlib.metadata.version(name)
PYTHON
}

# Sets $python to the machine's own if that has the requirements in the file $1, and else to that
# of a virtual environment in the cache.
provide_python() {
  local venv=${cache:?}/venv
  for python in python3 "$venv/bin/python"; do
    has_requirements "$python" "$1" && return
  done
  if ! "$python" -m pip --version &>/dev/null; then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    quietly python3 -m venv --clear "$venv"
  fi
  say "Installing the Python packages of ${1#"${root:?}"/} into $venv"
  quietly "$python" -m pip install --no-compile -r "$1"
}
