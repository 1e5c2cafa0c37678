#!/bin/sh
# Process 1 of one case's namespaces: boot.sh ROOT FOLDER. All that the case starts ends when its input closes.
set -e
for folder in dev run tmp; do mount -t tmpfs tmpfs "$1/$folder"; done
mkdir "$1/run/case" "$1/run/munge"
mount --bind "$2" "$1/run/case"
mount --bind "$2/etc" "$1/etc/slurm"
mount --bind "$2/hosts" "$1/etc/hosts"
mount -t proc proc "$1/proc"
exec chroot "$1" bash -ec '
  mknod -m 666 /dev/null c 1 3; mknod /dev/random c 1 8; mknod /dev/urandom c 1 9; mkfifo /run/never
  hostname login
  ip link set lo up
  # Names resolve only if there is an address besides 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  mungekey --keyfile=/run/munge/key
  munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
  echo ready
  cat'
