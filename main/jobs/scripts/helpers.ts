import { snippet, type Lines } from './shell';

/** Shell functions that a script carries when its ranks call them. */
export const HELPERS = {
  use_cores: snippet(`
    # Keeps this process to the given positions among the physical cores that it may use.
    use_cores() {
      hash lscpu taskset 2> /dev/null || return 0
      local allowed cpus
      allowed=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
      cpus=$(lscpu --parse=SOCKET,CORE,CPU | sort -t, -k1,1n -k2,2n | awk -F, -v allowed="$allowed" -v wanted="$1" '
        function expand(list, set,   parts, ends, part, last, n) {
          for (part = split(list, parts, ","); part > 0; part--) {
            last = split(parts[part], ends, "-")
            for (n = ends[1] + 0; n <= ends[last] + 0; n++) set[n]
          }
        }
        BEGIN { expand(allowed, usable); expand(wanted, positions) }
        $3 in usable { if (!seen[$1, $2]++) cores++; threads[cores - 1] = threads[cores - 1] "," $3 }
        END { for (position in positions) chosen = chosen threads[position % cores]; print substr(chosen, 2) }')
      taskset --cpu-list --pid "$cpus" "$BASHPID" > /dev/null
    }
  `),
  pick_devices: snippet(`
    # Prints the devices at the given positions in a list of those that the job holds on this node.
    pick_devices() {
      local held position picked=() IFS=', '
      read -ra held <<< "$1"
      for position in "\${@:2}"; do picked+=("\${held[position]:-$position}"); done
      echo "\${picked[*]}"
    }
  `),
  load_modules: snippet(`
    load_modules() {
      # shellcheck source=/dev/null
      type module > /dev/null 2>&1 || source /etc/profile || true
      module load "$@"
    }
  `),
} satisfies Record<string, Lines>;

export type Helper = keyof typeof HELPERS;

/** Needs Slurm. Prints COUNT of the allocation's nodes from FIRST on, each TIMES times. */
export const LIST_HOSTS = snippet(`
  # list_hosts FIRST COUNT TIMES: some of the nodes that Slurm chose, with a line for each task.
  list_hosts() {
    scontrol show hostnames "$SLURM_JOB_NODELIST" |
      awk -v first="$1" -v count="$2" -v times="$3" \\
        'NR > first && NR <= first + count { for (n = 0; n < times; n++) print }'
  }
`);
