#!/usr/bin/env bash
# Runs submit.sh on a one-node Slurm of its own, on loopback, and holds the merged result against a plain run.
# Needs root, and Debian's slurmctld, slurmd, slurm-client and iproute2.
set -euo pipefail
PATH=$PATH:/usr/sbin
for tool in slurmctld slurmd sbatch ip; do
  command -v "$tool" >/dev/null || { echo "$tool is not installed" >&2 && exit 1; }
done
# In a network namespace with only loopback, nothing else can reach the daemons.
if [[ ${1:-} != --inside ]]; then exec unshare --net "$0" --inside "$@"; fi
ip link set lo up
# getaddrinfo takes a machine with only 127.0.0.1 for one without IPv4.
ip address add 127.0.0.2/8 dev lo
FENCELINE=$(realpath -s "$2")
folder=$(mktemp -d)
export FENCELINE SLURM_CONF=$folder/slurm.conf

mkdir "$folder/state" "$folder/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=node Default=YES
CONF
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
controller=$!
slurmd -D -N node >"$folder/slurmd.log" 2>&1 &
node=$!
trap 'status=$?; kill "$controller" "$node" || true; wait; ((status == 0)) || tail "$folder"/*.log; rm -r "$folder"' EXIT

options=(--policy rocm-6.3 --on sim --kinds kernel --seed 5)
status=0
timeout 120 "$(dirname "$0")/submit.sh" 3 "$folder/run" "${options[@]}" || status=$?
[[ $status == 1 ]]
"$FENCELINE" fuzz "${options[@]}" --json -o "$folder/plain.json" || [[ $? == 1 ]]
cmp "$folder/plain.json" "$folder/run/result.json"
echo "three Slurm tasks, merged, gave the same result as one run"
