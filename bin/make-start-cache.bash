# Runs a daemon for a moment, and keeps the classes that it loaded in a file. With that beside
# the jar as olivine.aot, launch.bash starts in less than half the time. The file suits one JVM,
# by default the JDK that bin/olivine uses:
#   bash make-start-cache.bash [JAVA FILE]
set -eu

here=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
jar=${here%/bin}/server/target/olivine.jar
java=${1:-$("$here/find-jdk")/bin/java} file=${2:-${jar%.jar}.aot}
scratch=$(mktemp -d "$jar.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Only classes are kept: machine code would suit only this processor, and profiles only this run.
export OLIVINE_JAVA_OPTS="-XX:AOTCacheOutput=cache -XX:-AOTAdapterCaching -XX:-AOTRecordTraining"
exec 3< <(source "$here/launch.bash" "$java" "$jar" "$here/../olivine.conf" --port 0 --dir . 2>&1)
while read -r line <&3 && echo "$line" >>log; do
  if [[ $line =~ Ready.*port\ ([0-9]+) ]]; then
    exec 4<>"/dev/tcp/127.0.0.1/${BASH_REMATCH[1]}"
    printf '%s\r\n' 'HELLO 3' 'CLIENT SETINFO lib-name x' 'SET a 1 EX 9' 'INCR a' 'GET a' 'HSET h a 1' \
      'RPUSH l a' 'SADD s a' 'ZADD z 1.5 a' 'SCAN 0' 'EVAL "return redis.call([[get]], [[a]])" 0' \
      'CONFIG GET save' INFO SAVE SHUTDOWN >&4
  fi
done
mv cache "$file" || { cat log >&2; exit 1; }
