# Replaces the shell with the daemon's JVM. The checkout's launcher and the tarball's both end with:
#   source launch.bash JAVA JAR [ARGUMENT ...]

java=$1 jar=$2
shift 2

start=(-XX:+UseCompactObjectHeaders)
if [[ ${jar%.jar}.aot -nt $jar && ${OLIVINE_JAVA_OPTS:-} != *AOT* ]]; then
  # A cache that does not suit this JVM or its flags only makes the start slower.
  start+=("-XX:AOTCache=${jar%.jar}.aot" '-Xlog:aot*=off,cds*=off')
fi

# Sets machine_mb to the memory that the JVM will find: the machine's, or a control group's limit.
measure_machine() {
  local options="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${OLIVINE_JAVA_OPTS:-}"
  local kilobytes controllers group file limit
  if [[ $options =~ .*-XX:MaxRAM=([0-9]+)([kKmMgGtT]?) ]]; then
    machine_mb=$((10#${BASH_REMATCH[1]}))
    case ${BASH_REMATCH[2]} in
      '') machine_mb=$((machine_mb >> 20)) ;;
      [kK]) machine_mb=$((machine_mb >> 10)) ;;
      [gG]) machine_mb=$((machine_mb << 10)) ;;
      [tT]) machine_mb=$((machine_mb << 20)) ;;
    esac
    return
  fi
  read -r _ kilobytes _ </proc/meminfo || return 0
  machine_mb=$((kilobytes >> 10))
  while IFS=: read -r _ controllers group; do
    [[ -z $controllers || $controllers == *memory* ]] || continue
    # A limit on any group above holds too, and a container sees its own group as the root.
    while true; do
      for file in "/sys/fs/cgroup$group/memory.max" "/sys/fs/cgroup/memory$group/memory.limit_in_bytes"; do
        if read -r limit <"$file" && [[ $limit =~ ^[0-9]+$ ]] && ((limit >> 20 < machine_mb)); then
          machine_mb=$((limit >> 20))
        fi
      done
      [[ $group == /* ]] || break
      group=${group%/*}
    done
  done </proc/self/cgroup || true
} 2>/dev/null

# The JVM takes up to 118 MB outside its heap, and a large machine keeps 12% for that and the system.
# This is a percentage, so that -Xmx overrides it. A machine of unknown size counts as a small one.
machine_mb=512
measure_machine
heap_permille=$((machine_mb < 236 ? 500 : machine_mb > 983 ? 880 : 1000 - 118000 / machine_mb))

# docs/internals/jvm-flags.md gives the reasons for these.
flags=(
  "-XX:MaxRAMPercentage=${heap_permille%?}.${heap_permille: -1}"
  -Xms32m -XX:+UseG1GC -XX:G1HeapRegionSize=2m
  -XX:NewSize=4m "-XX:MaxNewSize=$((machine_mb > 983 ? 16 : 8))m" -XX:MaxGCPauseMillis=3
  -XX:+UnlockExperimentalVMOptions -XX:G1ExpandByPercentOfAvailable=0 -XX:GCTimeRatio=1
  -XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=92 -XX:G1HeapWastePercent=1
  -XX:MinHeapFreeRatio=15 -XX:MaxHeapFreeRatio=15 -XX:TrimNativeHeapInterval=2000
  -XX:+UnlockDiagnosticVMOptions -XX:-G1UseConcRefinement -XX:-ResizePLAB
  "${start[@]}" -XX:-SegmentedCodeCache
  -XX:CompileCommand=quiet
  '-XX:CompileCommand=BackgroundCompilation,*.BulkLoad*::*,false'
  '-XX:CompileCommand=BackgroundCompilation,*.KeyspaceLoader*::*,false'
  -XX:+ExitOnOutOfMemoryError
  --sun-misc-unsafe-memory-access=allow # For the protobuf in a cluster's Ratis.
)
for method in CommandInvoker::runQueued CommandMeter::{endTimed,log} RequestReader::parseBatch \
  KeyTable::insert ScriptInterpreter::invoke Calls::fromJava HashPart::add LuaToReply::write \
  VirtualThread::unpark NioSocketImpl::park; do
  flags+=("-XX:CompileCommand=dontinline,*.$method")
done
# Trimming would stop every client, unless System.gc() starts a concurrent marking of G1's.
if [[ ! ${OLIVINE_JAVA_OPTS:-} =~ -UseG1GC|\+DisableExplicitGC|-ExplicitGCInvokesConcurrent ]]; then
  flags+=(-Dolivine.trimsHeap=true -XX:+ExplicitGCInvokesConcurrent)
fi
if grep -qsv '\[never\]' /sys/kernel/mm/transparent_hugepage/enabled; then
  flags+=(-XX:+UseTransparentHugePages)
fi
case ${0##*/} in redis-server | valkey-server) flags+=(-Dolivine.calledAsRedis=true) ;; esac
# The JVM encodes paths and arguments as the locale says, and with none, or one that is not
# installed, it knows only ASCII. A locale that names another encoding is left alone.
has_c_utf8() {
  local LC_ALL=C.UTF-8 letter=$'\xc3\xa9'
  ((${#letter} == 1))
}
if [[ ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} =~ ^(C|POSIX)$|[Uu][Tt][Ff]-?8 ]] && has_c_utf8 2>/dev/null; then
  export LC_ALL=C.UTF-8
fi
# Redis ignores SIGHUP, so log rotation scripts send it freely. A JVM that starts with it ignored
# leaves it so. The demo is to end with its terminal.
if [[ ${1:-} != cluster-demo ]]; then trap '' HUP; fi
read -r -a extra <<<"${OLIVINE_JAVA_OPTS:-}"
exec "$java" "${flags[@]}" ${extra[@]+"${extra[@]}"} -jar "$jar" "$@"
