#!/bin/bash
# Usage: image-tree.sh BINARY DIRECTORY
# Gathers the container image's files in a new directory, for the Dockerfile and for e2e/install.
set -euo pipefail
umask 022

declare -r binary=$1 tree=$2
mkdir "$tree"

install -D --strip "$binary" "$tree/bin/rebalancer"
ln -s rebalancer "$tree/bin/descheduler"
install -D -m 644 "$(dirname "$0")/../LICENSE" "$tree/usr/share/doc/rebalancer/LICENSE"

declare -a libraries
mapfile -t libraries < <(ldd "$binary" | grep -o '/[^ ]*')
cp --parents --dereference "${libraries[@]}" "$tree"
# Their licences go with them.
dpkg-query --search "${libraries[@]/#/*}" | grep -v '^diversion' | cut -d: -f1 | sort -u |
  while read -r package; do
    cp --parents --dereference "/usr/share/doc/$package/copyright" "$tree"
  done

# OpenSSL looks for the system's authorities under /usr/lib/ssl.
install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$tree/etc/ssl/certs/ca-certificates.crt"
mkdir -p "$tree/usr/lib/ssl"
ln -s /etc/ssl/certs/ca-certificates.crt "$tree/usr/lib/ssl/cert.pem"

cp --parents --recursive /usr/share/zoneinfo "$tree"
rm -rf "$tree"/usr/share/zoneinfo/{localtime,posix,right}

echo 'hosts: files dns' >"$tree/etc/nsswitch.conf"
echo 'rebalancer:x:1000:1000::/:/bin/false' >"$tree/etc/passwd"
echo 'rebalancer:x:1000:' >"$tree/etc/group"
