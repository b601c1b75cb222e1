# Sourced from the project's root. `prepare EXTRAS` makes .venv and installs into it, once.
prepare() {
  local stamp=".venv/installed-${1:-base}"
  [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
  if ! cmp -s pyproject.toml "$stamp"; then
    echo "Installing into .venv ..." >&2
    .venv/bin/python -m pip install --quiet --constraint scripts/constraints.txt \
      --editable ".${1:+[$1]}" >&2
    cp pyproject.toml "$stamp"
  fi
}
