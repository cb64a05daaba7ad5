#!/bin/sh
# Checks and times everything in one call, on a machine that has only Node, such as a GPU host.
# After `npm run build -- native cli bench`, copy bin, build/native, out, resources, test/bench and package.json there.
# Usage: everything.sh [SECONDS]. It ends within that time, by default under ten minutes, and names what it cut short.
cd "$(dirname "$0")/../.." || exit
deadline=$(($(date +%s) + ${1:-570}))
device=cpu
nvidia-smi -L >/dev/null 2>&1 && device=cuda
status=0
unfinished=
started=

# bench SECONDS NAME [ARGUMENT …]
bench() {
  limit=$1 name=$2 left=$((deadline - $(date +%s)))
  shift 2
  started="$started $name "
  [ "$left" -lt "$limit" ] && limit=$left
  code=124
  if [ "$limit" -gt 0 ]; then
    printf '\n## %s %s\n\n' "$name" "$*"
    timeout --kill-after=5 "$limit" node "out/bench/$name.js" "$@"
    code=$?
  fi
  case $code in
    0) ;;
    124) unfinished="$unfinished $name" ;;
    *) status=1 && echo "$name failed with status $code." ;;
  esac
  return $code
}

# First what has not run on a GPU. A check that does not finish has not passed.
bench 90 devices $device || status=1
bench 150 perceptrons $device || status=1
# Slipway's own times come first, since the peer takes minutes to compile.
python=${PYTHON:-python3}
export PYTHON=absent
bench 90 train $device
export PYTHON="$python"
bench 60 solver $device
bench 30 sphere $device
bench 30 barriers $device
bench 45 operations $device
bench 90 training-precision 100
bench 90 devices vulkan cpu
[ $device = cuda ] && bench 120 train cuda bfloat16:256:6:256:16 bfloat16:256:6:128:16
# Those of runs and of the workbench need sshd, Slurm and Electron.
for file in out/bench/*.js; do
  name=$(basename "$file" .js)
  case "$started runs workbench " in *" $name "*) ;; *) bench 45 "$name" ;; esac
done
[ -z "$unfinished" ] || printf '\nOut of time:%s.\n' "$unfinished"
exit $status
