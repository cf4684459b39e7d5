# Turns bin/benchmark's runs into two Markdown tables.
# A line of input is: work, server, requests a second, and p50, p99 and worst latency.

!($1 in seen) { seen[$1]; works[++workCount] = $1 }

{
  round = ++rounds[$1, $2]
  for (column = 3; column <= 6; column++) figure[$1, $2, column, round] = $column + 0
}

# The figure at a fraction of the way from the lowest round to the highest.
function quantile(work, server, column, fraction,    count, i, j, sorted, rank) {
  count = rounds[work, server]
  for (i = 1; i <= count; i++) {
    for (j = i; j > 1 && sorted[j - 1] > figure[work, server, column, i]; j--) sorted[j] = sorted[j - 1]
    sorted[j] = figure[work, server, column, i]
  }
  rank = 1 + fraction * (count - 1)
  return (sorted[int(rank)] + sorted[int(rank + 0.5)]) / 2
}

function rate(work, server) {
  return sprintf("%.0f (%.0f-%.0f)", quantile(work, server, 3, 0.5) / 1000,
    quantile(work, server, 3, 0) / 1000, quantile(work, server, 3, 1) / 1000)
}

function latency(work, server) {
  return sprintf("%.2f / %.2f / %.0f", quantile(work, server, 4, 0.5),
    quantile(work, server, 5, 0.5), quantile(work, server, 6, 1))
}

END {
  print "\nThousands of requests a second: median (lowest-highest round).\n"
  print "| Work | Olivine | Valkey | Redis | Olivine / faster peer |\n| --- | --- | --- | --- | --- |"
  for (w = 1; w <= workCount; w++) {
    work = works[w]
    valkey = quantile(work, "valkey", 3, 0.5)
    redis = quantile(work, "redis", 3, 0.5)
    printf "| %s | %s | %s | %s | %.2f |\n", work, rate(work, "olivine"), rate(work, "valkey"),
      rate(work, "redis"), quantile(work, "olivine", 3, 0.5) / (valkey > redis ? valkey : redis)
  }
  print "\nLatency in milliseconds: median p50 / median p99 / worst request of all rounds.\n"
  print "| Work | Olivine | Valkey | Redis |\n| --- | --- | --- | --- |"
  for (w = 1; w <= workCount; w++) {
    work = works[w]
    printf "| %s | %s | %s | %s |\n", work, latency(work, "olivine"), latency(work, "valkey"),
      latency(work, "redis")
  }
}
