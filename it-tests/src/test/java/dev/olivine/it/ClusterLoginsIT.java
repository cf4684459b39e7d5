package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

/** A node whose clients must log in never has a Raft port that anybody can join through. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class ClusterLoginsIT {
    private static final String NO_SECRET = "This cluster has no secret";

    private Node node;

    @BeforeEach
    void prepare(Sandbox sandbox) {
        node = new Cluster(Cluster.newNodes(sandbox, 3)).node(0);
    }

    @Test
    void usersThatGuardTheDataNeedASecretAtTheStart(Sandbox sandbox) {
        String file = sandbox.file("users.acl", "user default on >pw ~* &* +@all");
        assertThat(node.spawn("--aclfile", file).refusal()).contains(NO_SECRET, "cluster-secret");
        assertThat(node.spawn("--user", "default off").refusal()).contains(NO_SECRET);

        node.start("--aclfile", file, "--cluster-secret", "shared");
        node.connect()
                .expect(
                        """
                        AUTH pw => +OK
                        CONFIG SET requirepass other => +OK
                        ACL SETUSER default -keys => +OK
                        """);
    }

    @Test
    void aRunningNodeWithoutASecretCannotBeMadeToAskForALogin(Sandbox sandbox) {
        node.start("--aclfile", sandbox.file("users.acl", ""));
        Client client = node.connect();
        sandbox.file("users.acl", "user default off");
        for (String change :
                List.of(
                        "CONFIG SET requirepass pw",
                        "ACL SETUSER default >pw",
                        "ACL SETUSER default off",
                        "ACL SETUSER default resetkeys ~public:*",
                        "ACL LOAD")) {
            assertThat(client.attempt((Object[]) change.split(" ")).text())
                    .as(change)
                    .contains(NO_SECRET);
        }
        node.connect()
                .expect(
                        """
                        ACL WHOAMI => "default"
                        ACL SETUSER app on >pw +get => +OK
                        CONFIG SET timeout 100 => +OK
                        """);
    }
}
