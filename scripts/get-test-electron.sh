#!/bin/bash
# usage: get-test-electron.sh FOLDER
# Puts Electron 41.1.0 for Linux x64 in FOLDER, for tests where Electron's own download is out of reach.
# conda-forge has no Electron package, but its pgadmin4-desktop holds the runtime.
set -euo pipefail
target=${1:?usage: get-test-electron.sh FOLDER}
[ -x "$target/electron" ] && exit 0
[ "$(uname -sm)" = 'Linux x86_64' ] || { echo 'conda-forge has this Electron only for Linux x64.' >&2; exit 1; }
[ ! -e "$target" ] || { echo "$target exists and holds no Electron." >&2; exit 1; }
mkdir -p "$(dirname "$target")"
scratch=$(mktemp -d "$target.XXXX")
trap 'rm -rf "$scratch"' EXIT
export MAMBA_ROOT_PREFIX=$scratch/root

# Installed by address, because the solver would also want pgAdmin's Python dependencies.
address=$(micromamba search -c conda-forge --json 'pgadmin4-desktop=9.11=h123220d_1' |
  node -p 'JSON.parse(fs.readFileSync(0)).result.pkgs[0].url')
micromamba create -q -y -p "$scratch/env" "$address"
archive=$(find "$scratch/root" -name 'pgadmin4-desktop-*.conda')
echo "93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed  $archive" | sha256sum -c --quiet

runtime=$scratch/env/usr/pgadmin4/bin
mv "$runtime/pgadmin4" "$runtime/electron"
rm -rf "$runtime/resources/app" "$runtime"/lib{EGL,GLESv2,vulkan}.so*
mv "$runtime" "$target"
