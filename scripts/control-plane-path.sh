#!/bin/bash
# Usage: control-plane-path.sh [KUBERNETES_VERSION]
# Prints the directories, joined for PATH, that hold etcd, Helm, Prometheus and that version of
# Kubernetes. What is neither in KUBEBUILDER_ASSETS nor on PATH is installed into the user's cache.
set -euo pipefail

declare -r version=${1:-1.34.3}
declare -r cache=${XDG_CACHE_HOME:-$HOME/.cache}/rebalancer
declare -ra programs=(kube-apiserver kube-controller-manager kube-scheduler kubectl)
PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH

has_kubernetes() {
  local program
  for program in "${programs[@]}"; do
    command -v "$program" >/dev/null || return 1
  done
  [[ $(kube-scheduler --version) =~ v"$version"($|[^0-9]) ]]
}

download_kubernetes() {
  local -r bin=$1
  local program url
  mkdir -p "$bin"
  for program in "${programs[@]}"; do
    url=https://dl.k8s.io/release/v$version/bin/linux/$(dpkg --print-architecture)/$program
    curl -fsSL --retry 3 -o "$bin/$program.part" "$url"
    echo "$(curl -fsSL --retry 3 "$url.sha256")  $bin/$program.part" | sha256sum --check --quiet
    chmod +x "$bin/$program.part"
    mv "$bin/$program.part" "$bin/$program"
  done
}

install_kubernetes() {
  local -r prefix=$1
  echo "Installing Kubernetes $version into $prefix"
  rm -rf "$prefix"
  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge \
      "kubernetes-server=$version" "kubernetes-client=$version"
  else
    download_kubernetes "$prefix/bin"
  fi
}

install_helm() {
  local -r prefix=$1 helm_version=4.2.0
  local url
  echo "Installing Helm $helm_version into $prefix"
  rm -rf "$prefix"
  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge \
      "kubernetes-helm=$helm_version"
  else
    url=https://get.helm.sh/helm-v$helm_version-linux-$(dpkg --print-architecture).tar.gz
    mkdir -p "$prefix/bin"
    curl -fsSL --retry 3 -o "$prefix/helm.tar.gz" "$url"
    echo "$(curl -fsSL --retry 3 "$url.sha256")  $prefix/helm.tar.gz" | sha256sum --check --quiet
    tar -xf "$prefix/helm.tar.gz" -C "$prefix/bin" --strip-components=1 --wildcards '*/helm'
  fi
}

# Installing Debian's package would start and enable a service, so it is only unpacked.
unpack() (
  local -r package=$1 prefix=$2
  echo "Unpacking Debian's $package into $prefix"
  mkdir -p "$prefix"
  cd "$prefix"
  if ! apt-cache show "$package" >/dev/null 2>&1; then
    if ((EUID == 0)); then apt-get -qq update; else sudo apt-get -qq update; fi
  fi
  apt-get -qq download "$package"
  dpkg-deb --extract "$package"_*.deb .
  rm "$package"_*.deb
)

if ! has_kubernetes; then
  PATH=$cache/kubernetes-$version/bin:$PATH
  has_kubernetes || install_kubernetes "$cache/kubernetes-$version" >&2
fi
PATH=$PATH:$cache/etcd/usr/bin:$cache/prometheus/usr/bin:$cache/pushgateway/usr/bin:$cache/helm/bin
hash -r
command -v etcd >/dev/null || unpack etcd-server "$cache/etcd" >&2
command -v prometheus >/dev/null || unpack prometheus "$cache/prometheus" >&2
command -v prometheus-pushgateway >/dev/null || unpack prometheus-pushgateway "$cache/pushgateway" >&2
command -v helm >/dev/null || install_helm "$cache/helm" >&2

declare -a directories=()
for program in "${programs[@]}" etcd helm prometheus prometheus-pushgateway; do
  directories+=("$(dirname "$(command -v "$program")")")
done
printf '%s\n' "${directories[@]}" | uniq | paste -sd:
