#!/bin/sh
# A TaskProlog that gives Vector Engine tasks the variables that VEOS, VEDA and NEC MPI expect, on an unpatched Slurm.
# Slurm tells a task which GPUs it has but not their type, so this reads the node's gres.conf. A gpu whose Type begins
# with "ve" is a Vector Engine, and the number that ends its File is its slot. Other tasks are left alone.

# A step inherits the batch script's variables, so only its own list counts.
if [ -n "${SLURM_STEP_ID-}" ]; then devices=${SLURM_STEP_GPUS-}; else devices=${SLURM_JOB_GPUS-}; fi
[ -n "$devices${SLURM_GPUS_ARE_VES-}" ] || exit 0

folder=${0%/*}
conf_folder=$folder
[ -r "$folder/gres.conf" ] || conf_folder=${SLURM_CONF%/*}

DEVICES=$devices CONF_FOLDER=$conf_folder VEHCA=${HCACONF:-$folder/vehca.conf} PATH=/usr/bin:/bin exec awk '
# Appends the names of a hostlist to "names", whose element 0 is their count.
function expand(list, names,    item) {
  while (match(list, /([^],[]|\[[^]]*\])+/)) {
    item = substr(list, RSTART, RLENGTH)
    list = substr(list, RSTART + RLENGTH)
    expand_item("", item, names)
  }
}

function expand_item(stem, item, names,    rest, count, ranges, i, bounds, n) {
  if (!match(item, /\[[^]]*\]/)) { names[++names[0]] = stem item; return }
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

function names_this_node(line,    nodes) {
  expand(value_of(line, "nodename"), nodes)
  for (; nodes[0] > 0; nodes[0]--) if (nodes[nodes[0]] == ENVIRON["SLURMD_NODENAME"]) return 1
  return value_of(line, "nodename") == ""
}

function take_gres_line(line,    detector, type) {
  if (!names_this_node(line)) return
  if ((detector = tolower(value_of(line, "autodetect"))) != "") is_detected = detector != "off"
  if (tolower(value_of(line, "name")) != "gpu") return
  type = value_of(line, "type")
  for (expand(value_of(line, "files?"), files); gpus < files[0]; ) types[++gpus] = type
  if (type != types[1]) is_mixed = 1
}

function take_slurm_line(line,    gres) {
  if (tolower(line) !~ /^[ \t]*nodename[ \t]*=/) return
  gres = tolower(value_of(line, "gres"))
  if (tolower(value_of(line, "nodename")) == "default") { if (gres != "") default_gres = gres }
  else if (names_this_node(line)) node_gres = gres != "" ? gres : default_gres
}

function read_conf(file, is_gres, depth,    part, line, words) {
  if (file !~ /^\//) file = ENVIRON["CONF_FOLDER"] "/" file
  while ((getline part < file) > 0) {
    sub(/#.*/, "", part)
    if (sub(/\\[ \t\r]*$/, "", part)) { line = line part; continue }
    part = " " line part
    line = ""
    if (tolower(part) ~ /^ include[ \t]/ && depth < 16) {
      split(part, words, /[ \t\r]+/)
      gsub(/%c/, ENVIRON["SLURM_CLUSTER_NAME"], words[3])
      read_conf(words[3], is_gres, depth + 1)
    } else if (is_gres) take_gres_line(part)
    else take_slurm_line(part)
  }
  close(file)
}

function number_of(file) { return match(file, /[0-9]+$/) ? substr(file, RSTART) + 0 : 0 }

# Slurm orders devices as the node lists their types in Gres, then as gres.conf lists them. AutoDetect sorts by file.
function sort_key(gpu,    stem) {
  if (!is_detected) return sprintf("at %06d %06d", index(node_gres, "gpu:" tolower(types[gpu]) ":"), gpu)
  stem = files[gpu]
  sub(/[0-9]+$/, "", stem)
  return sprintf("%s%06d", stem, number_of(files[gpu]))
}

# What SLURM_STEP_GPUS calls a device: its place in that order or, up to 20.11 (protocol 9216), the number of its file.
function id_of(gpu,    fields, other, before) {
  if (split(ENVIRON["SLURM_WORKING_CLUSTER"], fields, ":") >= 4 && fields[4] + 0 == 9216) return number_of(files[gpu])
  for (other = 1; other <= gpus; other++) before += sort_key(other) < sort_key(gpu)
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
  read_conf("gres.conf", 1, 0)
  if (is_mixed) read_conf(ENVIRON["SLURM_CONF"] != "" ? ENVIRON["SLURM_CONF"] : "slurm.conf", 0, 0)
  for (i = 1; i <= gpus; i++) if (types[i] ~ /^ve/ && types[i] !~ /^vega/) slot_at[id_of(i)] = number_of(files[i])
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
