#!/bin/sh
# Every task and job shell runs this. It leaves its environment in the folder $1, and exits well when told to.
trap 'exit 0' USR1
export -p >"$1/$$.env"
: >"$1/$$.ready"
read -r _ <>/run/never
