#!/bin/sh
# Process 1 of one case's namespaces: boot.sh ROOT FOLDER [LENT...]. All that the case starts ends when its input closes.
set -e
for folder in dev run tmp; do mount -t tmpfs tmpfs "$1/$folder"; done
mkdir "$1/run/case" "$1/run/munge"
mount --bind "$2" "$1/run/case"
mount --bind "$2/etc" "$1/etc/slurm"
for file in hosts passwd group; do mount --bind "$2/$file" "$1/etc/$file"; done
root=$1
shift 2
for lent; do mount --bind --read-only --mkdir "$lent" "$root$lent"; done
mount -t proc proc "$root/proc"
exec chroot "$root" bash -ec '
  mknod -m 666 /dev/null c 1 3; mknod /dev/random c 1 8; mknod /dev/urandom c 1 9; mkfifo /run/never
  ln -s /proc/self/fd /dev/fd; ln -s fd/0 /dev/stdin; ln -s fd/1 /dev/stdout; ln -s fd/2 /dev/stderr; mkdir /dev/shm
  hostname login
  ip link set lo up
  # Names resolve only if there is an address besides 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  mungekey --keyfile=/run/munge/key
  munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
  echo ready
  # As long as bash stays, it reaps orphans, which Slurm would otherwise wait for.
  cat; exit'
