#!/bin/bash
# Usage: install-packages.sh GROUP...
# Installs the packages of those groups in packages.txt that are missing.
set -euo pipefail

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian: install the equivalents of scripts/packages.txt yourself." >&2
  exit 0
fi

declare -a missing=()
while read -r group package; do
  if [[ " $* " == *" $group "* ]] &&
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
    missing+=("$package")
  fi
done <"$(dirname "$0")/packages.txt"
((${#missing[@]})) || exit 0

declare -a apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
echo "Installing ${missing[*]}" >&2
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
