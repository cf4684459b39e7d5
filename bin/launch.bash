# Replaces the shell with the daemon's JVM. The checkout's launcher and the tarball's both end with:
#   source launch.bash JAVA JAR [ARGUMENT ...]

java=$1 jar=$2
shift 2

start=(-XX:+UseCompactObjectHeaders)
if [[ ${jar%.jar}.aot -nt $jar && ${OLIVINE_JAVA_OPTS:-} != *AOT* ]]; then
  # A cache that does not suit this JVM or its flags only makes the start slower.
  start+=("-XX:AOTCache=${jar%.jar}.aot" '-Xlog:aot*=off,cds*=off')
fi

# Only the server can read maxmemory out of a settings file, and asking takes a JVM's start.
may_set_maxmemory() {
  LC_ALL=C tr '\r' '\n' <"$1" | grep -aviE '^\s*(#|maxmemory[ =]+0\s*$)' |
    grep -aqiE 'include|maxmemory([^-]|$)'
} 2>/dev/null

# A pipe can be read only once, so that is left to the server.
has_settings_in_a_pipe() {
  local before=--include word file
  for word; do
    file=${word#--include=}
    if [[ ($before == --include || $file != "$word") && -e $file && ! -f $file ]]; then return 0; fi
    before=$word
  done
  return 1
}

heap=-XX:MaxRAMPercentage=75
shopt -s nocasematch
if ! has_settings_in_a_pipe "$@" &&
  { [[ " $*" =~ \ --(maxmemory|include) ]] || { [[ ${1:--} != -* ]] && may_set_maxmemory "$1"; }; }; then
  sized=$("$java" "$heap" "${start[@]}" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xlog:disable \
    -cp "$jar" dev.olivine.server.daemon.HeapSize "$@")
  heap=${sized:-$heap}
fi

# docs/internals/jvm-flags.md gives the reasons for these.
flags=(
  "$heap"
  -Xms32m
  -XX:+UseG1GC -Xmn8m -XX:G1HeapRegionSize=2m -XX:GCCardSizeInBytes=128
  -XX:+UnlockExperimentalVMOptions -XX:G1ExpandByPercentOfAvailable=0 -XX:GCTimeRatio=1
  -XX:TrimNativeHeapInterval=2000 -XX:-ResizePLAB
  -XX:MaxGCPauseMillis=20 -XX:G1MixedGCCountTarget=32 -XX:G1MixedGCLiveThresholdPercent=65
  -XX:+UnlockDiagnosticVMOptions -XX:-G1UseConcRefinement
  "${start[@]}" -XX:-SegmentedCodeCache
  -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,dev.olivine.server.scripting.lua.LuaStack::*'
  -XX:CompileCommand=dontinline,dev.olivine.server.dispatch.runner.CommandInvoker::runQueued
  -XX:+ExitOnOutOfMemoryError
  --sun-misc-unsafe-memory-access=allow # For the protobuf in a cluster's Ratis.
)
# The server can pace only G1, and only if System.gc() starts a concurrent marking.
if [[ ! ${OLIVINE_JAVA_OPTS:-} =~ -UseG1GC|\+DisableExplicitGC|-ExplicitGCInvokesConcurrent ]]; then
  flags+=(
    -Dolivine.pacesCollector=true -XX:+ExplicitGCInvokesConcurrent
    -XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=100
    -XX:MinHeapFreeRatio=0 -XX:MaxHeapFreeRatio=10
  )
fi
if grep -qsv '\[never\]' /sys/kernel/mm/transparent_hugepage/enabled; then
  flags+=(-XX:+UseTransparentHugePages)
fi
# Redis ignores SIGHUP, so log rotation scripts send it freely. A JVM that starts with it ignored
# leaves it so. The demo is to end with its terminal.
if [[ ${1:-} != cluster-demo ]]; then trap '' HUP; fi
read -r -a extra <<<"${OLIVINE_JAVA_OPTS:-}"
exec "$java" "${flags[@]}" ${extra[@]+"${extra[@]}"} -jar "$jar" "$@"
