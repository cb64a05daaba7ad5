#!/bin/sh
# Checks and times everything in one call, on a machine that has only Node, such as a GPU host.
# After `npm run build -- native cli bench`, copy bin, build/native, out, resources, test/bench and package.json there.
# Usage: everything.sh [SECONDS]. It ends within that time, by default under ten minutes, and names what it cut short.
cd "$(dirname "$0")/../.." || exit
grace=3
deadline=$(($(date +%s) + ${1:-570} - grace - 1))
folder=$(mktemp -d) || exit
trap 'rm -r "$folder"' EXIT
device=cpu
nvidia-smi -L >/dev/null 2>&1 && device=cuda
vulkan=
node -e "process.exit(+require('./build/native/slipway-vulkan.node').listDevices().every((each) => each.software))" \
  2>/dev/null && vulkan=yes
started=
checks=0

# limited SECONDS COMMAND …
limited() {
  limit=$1 left=$((deadline - $(date +%s)))
  shift
  [ "$left" -lt "$limit" ] && limit=$left
  code=124
  if [ "$limit" -gt 0 ]; then
    printf '\n## %s\n\n' "$*"
    timeout --kill-after=$grace "$limit" "$@"
    code=$?
  fi
  case $code in
    0) ;;
    124) echo "Out of time: $*" >>"$folder/unfinished" ;;
    *) echo "Failed with status $code: $*" >>"$folder/failed" ;;
  esac
  return $code
}

# bench SECONDS NAME [ARGUMENT …]
bench() {
  limit=$1 name=$2
  shift 2
  started="$started $name "
  limited "$limit" node "out/bench/$name.js" "$@"
}

# Checks time nothing and mostly wait for the host, so they run side by side. One that does not finish has not passed.
check() {
  checks=$((checks + 1))
  { limited 150 "$@" || touch "$folder/failed"; } >"$folder/check-$checks" 2>&1 &
}

for name in devices perceptrons agreement; do check node "out/bench/$name.js" $device; done
check node out/bench/devices.js vulkan
[ $vulkan ] && check node out/bench/agreement.js vulkan
if [ $device = cuda ]; then
  check node out/bench/devices.js cpu
  command -v compute-sanitizer >/dev/null && check compute-sanitizer --error-exitcode 1 node bin/slipway.js bench \
    train data.angular_resolution=5.625 data.mesh_level=3 data.dummy_data=true model.hidden_dim=200 \
    model.processor_layers=3 --steps 1 --device cuda --precision bfloat16 --workspace "$folder/workspace"
fi
wait
cat "$folder"/check-*

# Then what has not been timed on a GPU, without the peer, which takes minutes to compile. With the checks, these
# limits add up to 490 s.
python=${PYTHON:-python3}
export PYTHON=absent
[ $device = cuda ] && bench 30 train cuda bfloat16:256:6:256:16 bfloat16:256:6:192:16
bench 100 train $device
if [ $vulkan ]; then
  bench 40 train vulkan
  bench 20 operations vulkan
  bench 20 solver vulkan 65536x4 8192x32
  bench 30 barriers vulkan
  bench 20 sphere vulkan 256
else
  echo 'Not timed: Vulkan, which shows no GPU.' >>"$folder/unfinished"
fi
bench 80 solver $device

export PYTHON="$python"
bench 90 training-precision 100
bench 30 sphere $device
bench 30 barriers $device
bench 45 operations $device
[ $device = cuda ] && bench 120 train cuda bfloat16:256:6:256:16 bfloat16:256:6:128:16
# Those of runs and of the workbench need sshd, Slurm and Electron.
for file in out/bench/*.js; do
  name=$(basename "$file" .js)
  case "$started devices perceptrons agreement runs workbench " in *" $name "*) ;; *) bench 45 "$name" ;; esac
done
echo
cat "$folder/unfinished" "$folder/failed" 2>/dev/null
[ ! -e "$folder/failed" ]
