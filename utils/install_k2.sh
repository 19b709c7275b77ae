#!/usr/bin/env bash
# install_k2.sh DIR: make an environment with the k2 that PyPI has for Linux, which needs Python 3.9 and torch 1.13.1.
# It takes 3.6 GB, and micromamba. DIR/python is then the interpreter to give as k2.python.
set -euo pipefail
mkdir -p "${1:?usage: install_k2.sh DIR}"
folder=$(cd "$1" && pwd)
[ ! -x "$folder/python" ] || exit 0
micromamba create --quiet --yes --prefix "$folder/env" --channel conda-forge python=3.9 pip
"$folder/env/bin/python" -m pip install --quiet --no-compile k2==1.23.4 torch==1.13.1 'numpy<2'
cat >"$folder/python" <<'END'
#!/bin/sh
here=$(dirname "$0")/env
LD_LIBRARY_PATH=$here/lib exec "$here/bin/python" "$@"
END
chmod +x "$folder/python"
