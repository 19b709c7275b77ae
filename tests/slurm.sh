#!/usr/bin/env bash
# Start a Slurm of one node on loopback, print the path of its slurm.conf, and stop it when standard input ends. Needs root.
set -euo pipefail
home=$(mktemp -d)
chmod 755 "$home"
mkdir "$home/state" "$home/spool"
read -r port other < <(python3 -c 'import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in held))')
export SLURM_CONF=$home/slurm.conf
node=$(hostname -s)
printf '%s\n' ClusterName=test SlurmUser=root "SlurmctldHost=$node(127.0.0.1)" "SlurmctldPort=$port" "SlurmdPort=$other" \
  CommunicationParameters=NoCtldInAddrAny,NoInAddrAny AuthType=auth/munge "AuthInfo=socket=$home/munge.sock" \
  "StateSaveLocation=$home/state" "SlurmdSpoolDir=$home/spool" "SlurmctldPidFile=$home/a.pid" "SlurmdPidFile=$home/b.pid" \
  ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none ReturnToService=2 SlurmdParameters=config_overrides \
  SelectType=select/cons_tres SelectTypeParameters=CR_CPU_Memory SchedulerParameters=batch_sched_delay=0,sched_min_interval=0 \
  "NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000" "PartitionName=debug Nodes=ALL Default=YES MaxTime=60" >"$SLURM_CONF"

exec 3>&1 >"$home/log" 2>&1
stop() {
  scancel --full --signal=KILL --partition=debug || true
  jobs -p | xargs -r kill
  wait
  rm -rf "$home"
}
trap stop EXIT
mungekey --create --keyfile "$home/munge.key"
munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.sock" --pid-file "$home/c.pid" \
  --seed-file "$home/seed" 3>&- &
sleep 0.5
slurmctld -D -c 3>&- &
slurmd -D 3>&- &
for _ in $(seq 40); do
  if [ "$(sinfo --noheader --format=%T)" = idle ]; then
    echo "$SLURM_CONF" >&3
    cat
    exit
  fi
  sleep 0.5
done
