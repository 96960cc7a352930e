#!/bin/bash
# Usage: enter-image.sh TREE UID GID COMMAND...
# Runs the command as a container engine would: as that user, with the tree as its read-only root.
# Every step is an exec, so signals reach the command.
set -euo pipefail

declare -r tree=$1 uid=$2 gid=$3
declare -a outer=(unshare --mount) drop=()
if ((EUID == 0)); then
  drop=(setpriv --reuid "$uid" --regid "$gid" --clear-groups --pdeathsig keep)
else
  outer+=(--map-root-user)
fi
if ! "${outer[@]}" unshare --user true; then
  echo "This test needs mount and user namespaces; see docs/testing.md." >&2
  exit 125
fi

mkdir -p "$tree/proc"
exec "${outer[@]}" sh -c 'mount --bind -o ro "$0" "$0" && cd "$0" && mount --rbind /proc proc &&
  exec "$@"' "$tree" "${drop[@]}" unshare --map-user "$uid" --map-group "$gid" --root . "${@:4}"
