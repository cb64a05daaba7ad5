#!/bin/sh
# A TaskProlog that gives Vector Engine tasks the variables that VEOS, VEDA and NEC MPI expect, on an unpatched Slurm.
# Slurm tells a task which GPUs it has but not their type, so this reads the node's gres.conf. A gpu whose Type begins
# with "ve" is a Vector Engine, and the number that ends its File is its slot. Other tasks are left alone.

# A step inherits the batch script's variables, so only its own list counts.
if [ -n "${SLURM_STEP_ID-}" ]; then devices=${SLURM_STEP_GPUS-}; else devices=${SLURM_JOB_GPUS-}; fi
[ -n "$devices${SLURM_GPUS_ARE_VES-}" ] || exit 0

folder=${0%/*}
gres_folder=$folder
[ -r "$folder/gres.conf" ] || gres_folder=${SLURM_CONF%/*}

DEVICES=$devices GRES_FOLDER=$gres_folder VEHCA=${HCACONF:-$folder/vehca.conf} PATH=/usr/bin:/bin exec awk '
# Adds the names of a hostlist to the keys of "names".
function expand(list, names,    item) {
  while (match(list, /([^],[]|\[[^]]*\])+/)) {
    item = substr(list, RSTART, RLENGTH)
    list = substr(list, RSTART + RLENGTH)
    expand_item("", item, names)
  }
}

function expand_item(stem, item, names,    rest, count, ranges, i, bounds, n) {
  if (!match(item, /\[[^]]*\]/)) { names[stem item]; return }
  stem = stem substr(item, 1, RSTART - 1)
  rest = substr(item, RSTART + RLENGTH)
  count = split(substr(item, RSTART + 1, RLENGTH - 2), ranges, ",")
  for (i = 1; i <= count; i++) {
    if (split(ranges[i], bounds, "-") == 1) bounds[2] = bounds[1]
    for (n = bounds[1] + 0; n <= bounds[2] + 0; n++)
      expand_item(stem sprintf("%0" length(bounds[1]) "d", n), rest, names)
  }
}

function value_of(line, key) {
  if (!match(tolower(line), "[ \t]" key "[ \t]*=[ \t]*")) return ""
  line = substr(line, RSTART + RLENGTH)
  sub(/[ \t\r].*/, "", line)
  gsub(/"/, "", line)
  return line
}

function read_gres(file, depth,    part, line, words, nodes, files, name, type) {
  while ((getline part < file) > 0) {
    sub(/#.*/, "", part)
    if (sub(/\\[ \t\r]*$/, "", part)) { line = line part; continue }
    part = " " line part
    line = ""
    if (tolower(part) ~ /^ include[ \t]/ && depth < 16) {
      split(part, words)
      gsub(/%c/, ENVIRON["SLURM_CLUSTER_NAME"], words[2])
      read_gres(words[2] ~ /^\// ? words[2] : ENVIRON["GRES_FOLDER"] "/" words[2], depth + 1)
    }
    if (tolower(value_of(part, "name")) != "gpu") continue
    split("", nodes)
    expand(value_of(part, "nodename"), nodes)
    if (value_of(part, "nodename") != "" && !(ENVIRON["SLURMD_NODENAME"] in nodes)) continue
    split("", files)
    expand(value_of(part, "files?"), files)
    type = value_of(part, "type")
    for (name in files) is_engine[name] = type ~ /^ve/ && type !~ /^vega/
  }
  close(file)
}

function number_of(file) { return match(file, /[0-9]+$/) ? substr(file, RSTART) + 0 : 0 }

function stem_of(file) { sub(/[0-9]+$/, "", file); return file }

# Slurm numbers the devices of a node in the natural order of their files.
function index_of(file,    other, before) {
  for (other in is_engine)
    before += stem_of(other) == stem_of(file) ? (number_of(other) < number_of(file)) : (other < file)
  return before
}

function read_hcas(file,    part, line, sides, ids, i) {
  while ((getline part < file) > 0) {
    if (sub(/\\$/, "", part)) { line = line part; continue }
    part = line part
    line = ""
    sub(/#.*/, "", part)
    if (split(part, sides, "=>") != 2) continue
    gsub(/[ \t\r]/, "", sides[2])
    for (i = split(sides[1], ids); i > 0; i--) hcas[ids[i]] = sides[2]
  }
}

function set(name, value) { print "export " name "=" value }

BEGIN {
  read_gres(ENVIRON["GRES_FOLDER"] "/gres.conf", 0)
  for (file in is_engine) if (is_engine[file]) slot_at[index_of(file)] = number_of(file)
  listed = split(ENVIRON["DEVICES"], given, ",")
  for (i = 1; i <= listed; i++) if (given[i] in slot_at) slots[count++] = slot_at[given[i]]

  if (!count) {
    if (!("SLURM_GPUS_ARE_VES" in ENVIRON)) exit
    listed = split("SLURM_GPUS_ARE_VES _VENODELIST VEDA_VISIBLE_DEVICES _NECMPI_VE_NODELIST _NECMPI_VE_NUM_NODES " \
      "VE_NODE_NUMBER _NEC_HCA_LIST_MPI", inherited)
    for (i = 1; i <= listed; i++) print "unset " inherited[i]
    exit
  }

  read_hcas(ENVIRON["VEHCA"])
  for (i = 0; i < count; i++) {
    list = list (i ? " " : "") slots[i]
    if (slots[i] in hcas) hca_list = hca_list (i ? " " : "") hcas[slots[i]]
    else uncovered = 1
  }
  set("SLURM_GPUS_ARE_VES", 1)
  set("_VENODELIST", list)
  set("VEDA_VISIBLE_DEVICES", list)
  set("_NECMPI_VE_NODELIST", list)
  set("_NECMPI_VE_NUM_NODES", count)
  set("VE_NODE_NUMBER", slots[ENVIRON["SLURM_LOCALID"] % count])
  set("_NECMPI_VH_NUM_NODES", ENVIRON["SLURM_NNODES"])
  set("_NECMPI_VH_NODENUM", ENVIRON["SLURM_NODEID"] + 0)
  if (!("_NECMPI_JOBTYPE" in ENVIRON)) set("_NECMPI_JOBTYPE", ENVIRON["SLURM_NNODES"] > 1 ? "BATCH" : "DISTRIB")
  set("PBS_JOBID", ENVIRON["SLURM_JOB_ID"])
  # The list goes by position, so with a gap in it later engines would get the wrong adapters.
  if (uncovered) print "unset _NEC_HCA_LIST_MPI"
  else set("_NEC_HCA_LIST_MPI", hca_list)
}'
