# Turns bin/benchmark's runs into two Markdown tables.
# A line of input is: work, server, requests a second, and p50, p99 and worst latency.
# The variable `names` lists the servers, Olivine first.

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

function thousands(rate) {
  return sprintf(rate < 10000 ? "%.3g" : "%.0f", rate / 1000)
}

function rate(work, server) {
  return thousands(quantile(work, server, 3, 0.5)) " (" thousands(quantile(work, server, 3, 0)) "-" \
    thousands(quantile(work, server, 3, 1)) ")"
}

function latency(work, server) {
  return sprintf("%.2f / %.2f / %.0f", quantile(work, server, 4, 0.5),
    quantile(work, server, 5, 0.5), quantile(work, server, 6, 1))
}

function heading(last,    s, titles, rule) {
  for (s = 1; s <= serverCount; s++) {
    titles = titles " " toupper(substr(servers[s], 1, 1)) substr(servers[s], 2) " |"
    rule = rule " --- |"
  }
  print "| Work |" titles (last ? " " last " |" : "") "\n| --- |" rule (last ? " --- |" : "")
}

END {
  serverCount = split(names, servers, " ")
  print "\nThousands of requests a second: median (lowest-highest round).\n"
  heading("Olivine / faster peer")
  for (w = 1; w <= workCount; w++) {
    row = "| " works[w] " |"
    best = 0
    for (s = 1; s <= serverCount; s++) {
      row = row " " rate(works[w], servers[s]) " |"
      median = quantile(works[w], servers[s], 3, 0.5)
      if (s > 1 && median > best) best = median
    }
    printf "%s %.2f |\n", row, quantile(works[w], servers[1], 3, 0.5) / best
  }
  print "\nLatency in milliseconds: median p50 / median p99 / worst request of all rounds.\n"
  heading("")
  for (w = 1; w <= workCount; w++) {
    row = "| " works[w] " |"
    for (s = 1; s <= serverCount; s++) row = row " " latency(works[w], servers[s]) " |"
    print row
  }
}
