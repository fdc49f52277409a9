# Runs Kafka in the folder $1, for as long as standard input is open. The system
# closes that however the parent ends, so no broker or folder is left behind.
# The other arguments are for the tool that formats its storage.
folder=$1
shift
trap '' INT PIPE
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

# These settings favour a quick start on a small machine.
jvm="-Xmx384m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.io.tmpdir=.
  -Djava.net.preferIPv4Stack=true -Dorg.slf4j.simpleLogger.defaultLogLevel=warn"

java $jvm kafka.tools.StorageTool format --config server.properties "$@" || exit
java $jvm kafka.Kafka server.properties &
broker=$!

exec 3<&0 # A background job's own input is /dev/null.
{ read -r _ <&3; kill -9 $broker; } &
watcher=$!
wait $broker
kill $watcher 2>/dev/null
