# Runs a daemon under load for three seconds, and keeps its classes and the profiles of its hot
# methods in a file. With that beside the jar as olivine.aot, launch.bash starts in less than half
# the time, and reaches full speed sooner. The file suits one JVM, by default the JDK that
# bin/olivine uses:
#   bash make-start-cache.bash [JAVA FILE]
set -eu

here=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
jar=${here%/bin}/server/target/olivine.jar
java=${1:-$("$here/find-jdk")/bin/java} file=${2:-${jar%.jar}.aot}
scratch=$(mktemp -d "$jar.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# No machine code is kept, since that would suit only this processor.
export OLIVINE_JAVA_OPTS="-XX:AOTCacheOutput=cache -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching"
exec 3< <(source "$here/launch.bash" "$java" "$jar" "$here/../olivine.conf" --port 0 --dir . 2>&1)
daemon=$!
while read -r line <&3 && echo "$line" >>log; do
  if [[ $line =~ Ready.*port\ ([0-9]+) ]]; then
    "$java" -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$jar" \
      dev.olivine.server.daemon.TrainingWorkload "${BASH_REMATCH[1]}" || { kill "$daemon"; exit 1; }
  fi
done
mv cache "$file" || { cat log >&2; exit 1; }
