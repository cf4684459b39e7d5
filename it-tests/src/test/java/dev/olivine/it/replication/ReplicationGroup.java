package dev.olivine.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.ParsedReply;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A primary and all that follow it, directly or through others. */
final class ReplicationGroup {
    /** In {@link Contents}, the type, three counters and the entries come before the groups. */
    private static final int FACTS_OF_ENTRIES = 5;

    private final List<GroupMember> members;
    private final Map<GroupMember, Long> fullSyncs = new HashMap<>();

    /** Waits until each replica has taken its first sync. */
    ReplicationGroup(GroupMember... members) {
        this.members = List.of(members);
        this.members.forEach(member -> member.server().awaitUp());
        assertInStep(members);
    }

    GroupMember leader() {
        return members.stream().filter(each -> each.primary() == null).findFirst().orElseThrow();
    }

    /**
     * Waits for the replicas, and asserts that each holds what the primary does.
     *
     * @param mayHaveSyncedFully the only ones that may have taken a full sync since the last call
     */
    void assertInStep(GroupMember... mayHaveSyncedFully) {
        assertInStepExcept(List.of(), mayHaveSyncedFully);
    }

    void assertInStepExcept(List<GroupMember> refused, GroupMember... mayHaveSyncedFully) {
        GroupMember leader = leader();
        Map<String, Object> expected = contents(leader);
        for (GroupMember member : members) {
            if (!member.equals(leader) && !refused.contains(member)) {
                member.awaitCatchingUpWith(leader);
                member.assertRejectedNothing();
                assertSame(member, contents(member), expected);
                // A replica hides a key that is due, and counts it until its primary deletes it.
                Await.until(
                        member + " counts the keys that " + leader + " does",
                        () -> keyCounts(member).equals(keyCounts(leader)));
            }
            member.assertRejectedNothing();
            Long before = fullSyncs.put(member, member.fullSyncsTaken());
            if (!List.of(mayHaveSyncedFully).contains(member)) {
                assertThat(fullSyncs.get(member)).as("full syncs of %s", member).isEqualTo(before);
            }
        }
    }

    private void assertSame(
            GroupMember member, Map<String, Object> actual, Map<String, Object> expected) {
        Set<String> names = new TreeSet<>(expected.keySet());
        names.addAll(actual.keySet());
        for (String name : names) {
            assertThat(actual.get(name))
                    .as("%s on %s, behind %s", name, member, leader())
                    .isEqualTo(expected.get(name));
        }
    }

    private Map<String, Object> contents(GroupMember member) {
        Map<String, Object> contents = new TreeMap<>();
        Contents.of(member.server())
                .forEach(
                        (key, entry) -> {
                            List<String> value = entry.value();
                            // A peer keeps some changes to its consumer groups from its replicas.
                            // PeerReplicationIT holds those against the peer's own replica.
                            if (leader().peer() != null && value.getFirst().equals("stream")) {
                                value = value.subList(0, FACTS_OF_ENTRIES);
                            }
                            // A peer's small sorted sets lose the sign of a zero.
                            if (value.getFirst().equals("zset")) {
                                value =
                                        value.stream()
                                                .map(word -> word.equals("-0") ? "0" : word)
                                                .toList();
                            }
                            // A peer shows a hash whose fields are all due, until it prunes it.
                            if (value.size() > 1) {
                                contents.put(
                                        key,
                                        new Contents.Entry(
                                                value, entry.deadline(), entry.fieldDeadlines()));
                            }
                        });
        for (ParsedReply library : member.call("FUNCTION", "LIST", "WITHCODE").items()) {
            Map<String, ParsedReply> facts = library.fields();
            contents.put("library " + facts.get("library_name"), facts.get("library_code"));
        }
        return contents;
    }

    private static Map<String, String> keyCounts(GroupMember member) {
        Map<String, String> counts = member.info("keyspace");
        counts.replaceAll((_, line) -> line.substring(0, line.indexOf(',')));
        return counts;
    }
}
