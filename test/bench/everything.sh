#!/bin/sh
# Checks every device and then runs every benchmark, on a machine that has only Node, such as a GPU host.
# After `npm run build -- native cli bench`, copy build/native, out, test/bench and package.json there, and run this.
cd "$(dirname "$0")/../.." || exit
node out/bench/devices.js
status=$?
for bench in out/bench/*.js; do
  [ "$bench" = out/bench/devices.js ] && continue
  printf '\n## %s\n\n' "$(basename "$bench" .js)"
  node "$bench" || status=1
done
exit $status
