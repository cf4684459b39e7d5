package dev.olivine.server.dispatch.api;

/** Redis's hints to cluster clients and proxies about where a command goes and what comes back. */
public enum CommandTip {
    NONDETERMINISTIC("nondeterministic_output"),
    UNORDERED("nondeterministic_output_order"),
    TO_ALL_NODES("request_policy:all_nodes"),
    TO_ALL_SHARDS("request_policy:all_shards"),
    TO_EACH_KEY("request_policy:multi_shard"),
    TO_SPECIAL("request_policy:special"),
    ALL_SUCCEED("response_policy:all_succeeded"),
    ONE_SUCCEEDS("response_policy:one_succeeded"),
    ALL_TRUE("response_policy:agg_logical_and"),
    LEAST("response_policy:agg_min"),
    SUMMED("response_policy:agg_sum"),
    MERGED_SPECIALLY("response_policy:special");

    private final String text;

    CommandTip(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
