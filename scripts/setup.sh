#!/bin/sh
# Installs what AgentForge needs and builds it. With --test, also what its tests need.
set -eu
cd "$(dirname "$0")/.."

missing=
# need PACKAGE COMMAND…: notes the Debian package unless the command already works.
need() {
  package=$1
  shift
  "$@" >/dev/null 2>&1 || missing="$missing $package"
}

need git git --version
if [ "$(uname)" = Linux ]; then need bubblewrap bwrap --version; fi
if [ "${1:-}" = --test ]; then
  need curl curl --version
  need openssl openssl version
  need chromium chromium --version
  need xvfb sh -c 'command -v Xvfb'
  need xdotool sh -c 'command -v xdotool'
  need openssh-client sh -c 'command -v ssh-keygen'
  need procps ps --version
  need postgresql sh -c 'ls /usr/lib/postgresql/*/bin/initdb'
  need gradle sh -c 'command -v gradle'
  need default-jdk-headless /usr/bin/javac -version
  need cargo /usr/bin/cargo --version
  need golang-go /usr/bin/go version
  need cmake /usr/bin/cmake --version
  need gcc /usr/bin/gcc --version
  need libc6-dev test -f /usr/include/stdio.h
  need python3-venv /usr/bin/python3 -c 'import ensurepip'
  need make make --version
  need python3-pytest /usr/bin/python3 -m pytest --version
fi

if [ -n "$missing" ]; then
  if ! command -v apt-get >/dev/null; then
    echo "Install these with your package manager, then run this again:$missing" >&2
    exit 1
  fi
  as_root=
  [ "$(id -u)" = 0 ] || as_root=sudo
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

npm ci --no-audit --no-fund
if [ "${1:-}" = --test ]; then npm ci --no-audit --no-fund --prefix test/fixtures/clis; fi
