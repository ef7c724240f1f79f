#!/usr/bin/env bash
# Gradescope runs this once, to build its image. Everything goes into the folder `python`, beside
# the folder that this file is in.
set -euo pipefail
umask 022
source=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(dirname "$source")
work=$(mktemp -d "$root/setup.XXXXXX")
trap 'rm -rf "$work"' EXIT

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
fi

# Ubuntu 22.04 has Python 3.10, and only a release candidate of 3.11. So take conda-forge's.
python3 -m pip install --quiet --no-cache-dir --target "$work" 'py-rattler>=0.28,<0.31'
PYTHONPATH=$work RATTLER_CACHE_DIR=$work/cache XDG_CACHE_HOME=$work/cache \
    python3 - "$root/python" "$(cat "$source/python-version")" <<'PYTHON'
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main(folder, version):
    wanted = [f"python {version}.*", "pip"]
    packages = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(packages, folder, show_progress=False)

asyncio.run(main(*sys.argv[1:]))
os._exit(0)  # rattler's threads can crash Python as it shuts down
PYTHON

"$root/python/bin/python" -I -m pip install --quiet --no-cache-dir -r "$source/requirements.txt"
# Student code can't write here, so without this it would compile each module that it imports.
"$root/python/bin/python" -I -m compileall -q -x '/(site-packages|test|lib2to3)/' \
    "$root"/python/lib/python"$(cat "$source/python-version")" "$source"
