#!/usr/bin/env bash
# spark-submit with Tandem's jars, to two executor processes that only this machine can reach. SPARK_HOME is set.
# Usage: submit.sh BUILD_FOLDER MORE_JARS ARGUMENTS...; the jars are separated by commas, and start with one.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# An executor's heap is resident from the start, so that any growth of its memory is native.
SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_LOCAL_DIRS=$work SPARK_SCALA_VERSION=2.13 TANDEM_DEVICE=cpu \
  "$SPARK_HOME/bin/spark-submit" --master 'local-cluster[2,1,512]' --conf spark.executor.memory=512m \
  --jars "$1/tandem.jar,$1/tandem-spark.jar$2" \
  --conf spark.ui.enabled=false --conf spark.log.level=WARN --conf spark.sql.warehouse.dir="$work" \
  --conf spark.scheduler.minRegisteredResourcesRatio=1 --conf spark.cores.max=2 --conf spark.locality.wait=0 \
  --conf spark.executor.extraJavaOptions="-Djava.io.tmpdir=$work -Xms512m -XX:+AlwaysPreTouch" "${@:3}"
