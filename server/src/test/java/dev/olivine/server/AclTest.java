package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.Olivine;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

class AclTest {
    private static final String NO_KEY = "-NOPERM No permissions to access a key";

    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private TestServer server;
    private InlineClient admin;
    private InlineClient app;

    @BeforeEach
    void start() throws IOException {
        server =
                new TestServer(
                        new MemoryDisk(1),
                        now,
                        "--appendonly=no",
                        "--user=app on >secret ~app:* &news:* +@all");
        admin = server.client;
        app = server.newClient();
        assertThat(app.call("AUTH app secret")).isEqualTo("+OK");
    }

    @AfterEach
    void stop() throws IOException {
        app.close();
        server.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    ~app:*;            KEYRANGE - + PREFIX app:x WITHVALUES;  true
                    %R~app:*;          KEYRANGE [app:a (app:b;                true
                    %R~*;              KEYRANGE - +;                          true
                    ~t?:*;             KEYRANGE - + PREFIX t1: PREFIX t;      true
                    ~app:*;            KEYRANGE - +;                          false
                    ~app:*;            KEYRANGE [app: +;                      false
                    ~app:*;            KEYRANGE - + PREFIX app;               false
                    ~app:*;            KEYRANGE - + TYPE PREFIX app:;         false
                    %W~app:*;          KEYRANGE - + PREFIX app:;              false
                    ~app:*:x;          KEYRANGE - + PREFIX app:1:x;           false
                    %W~app:*;          DELPREFIX app:old;                     true
                    %R~app:*;          DELPREFIX app:;                        false
                    ~app:*;            DELPREFIX a;                           false
                    ~app:1;            DELPREFIX app:1;                       false
                    ~app\\*;           DELPREFIX app*;                        false
                    ~app[*;            DELPREFIX app*;                        false
                    %W~*;              PURGEEXPIRED;                          true
                    ~app:*;            PURGEEXPIRED;                          false
                    ~* db=0;           PURGEEXPIRED;                          false
                    ~app:*;            SORT app:l BY nosort STORE app:m;      true
                    ~app:* %R~*;       SORT app:l BY w_* GET v_*;             true
                    ~app:*;            SORT app:l STORE other;                false
                    ~app:*;            SORT app:l BY w_*;                     false
                    ~app:*;            SORT_RO app:l LIMIT 0 1 GET v_*;       false
                    ~app:* (%R~* +get); SORT app:l GET v_*;                   false
                    ~* db=0,1;         COPY a b REPLACE DB 1;                 true
                    ~* db=0,1;         COPY a b REPLACE DB 2;                 false
                    ~* db=0,1;         COPY a b DB 1 DB 2;                    false
                    ~* db=1;           COPY a b DB 1;                         false
                    ~* db=1;           MOVE a 1;                              false
                    """)
    void aCommandNeedsEveryKeyAndDatabaseThatItCouldReach(
            String rules, String command, boolean allowed) throws IOException {
        change("resetkeys " + rules);
        assertThat(admin.call("ACL DRYRUN app " + command).equals("+OK")).isEqualTo(allowed);
        assertThat(app.call(command).matches("-.*[pP]ermissions.*")).isEqualTo(!allowed);
    }

    @Test
    void aDeniedCommandDoomsItsTransaction() throws IOException {
        assertThat(app.pipeline(List.of("MULTI", "SET app:1 x", "SET other x", "EXEC")))
                .containsExactly(
                        "+OK",
                        "+QUEUED",
                        NO_KEY,
                        "-EXECABORT Transaction discarded because of previous errors.");
        assertThat(admin.call("DBSIZE")).isEqualTo(":0");
    }

    @Test
    void execChecksAgainWhatWasQueuedWithEveryRight() throws IOException {
        change("allkeys allchannels");
        app.pipeline(List.of("MULTI", "SET other x", "SET app:1 x"));
        change("resetkeys ~app:*");
        assertThat(app.call("EXEC")).matches("\\[-NOPERM ACLs rules changed .* keys, \\+OK]");
        assertThat(admin.call("KEYS *")).isEqualTo("[app:1]");
    }

    @Test
    void aQueuedSelectCountsForTheCommandsAfterIt() throws IOException {
        change("db=1");
        assertThat(app.call("GET app:1")).isEqualTo("-NOPERM No permissions to access database");
        assertThat(app.pipeline(List.of("MULTI", "SELECT 1", "INCR app:1", "EXEC")).getLast())
                .isEqualTo(List.of("+OK", ":1"));
    }

    @Test
    void aScriptHasItsCallersRights() throws IOException {
        change("db=0 -flushdb");
        assertThat(app.call("EVAL \"return redis.call('incr', 'app:1')\" 0")).isEqualTo(":1");
        for (String call :
                List.of("'get', 'other'", "'flushdb'", "'publish', 'x', 'y'", "'select', 1")) {
            assertThat(app.call("EVAL \"return redis.call(" + call + ")\" 0"))
                    .startsWith("-ERR ACL failure in script: ");
            assertThat(app.call("EVAL \"return redis.acl_check_cmd(" + call + ")\" 0"))
                    .isEqualTo("(nil)");
        }
        assertThat(app.call("EVAL \"return redis.acl_check_cmd('get', 'app:1')\" 0"))
                .isEqualTo(":1");
        assertThat(admin.call("ACL LOG 1")).contains("reason, database, context, lua");
    }

    @Test
    void aWaiterThatLostItsKeyLeavesTheElementToTheNext() throws IOException {
        try (InlineClient next = server.newClient()) {
            app.send(List.of("BLPOP app:jobs 0"));
            admin.await("INFO clients", "blocked_clients:1");
            next.send(List.of("BLPOP app:jobs 0"));
            admin.await("INFO clients", "blocked_clients:2");
            change("resetkeys");
            admin.call("RPUSH app:jobs one");
            assertThat(app.read()).isEqualTo(NO_KEY);
            assertThat(next.read()).isEqualTo(List.of("app:jobs", "one"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SUBSCRIBE news:1", "SSUBSCRIBE news:1", "PSUBSCRIBE news:*"})
    void aSubscriberIsClosedOnlyWhenItLosesItsChannel(String command) throws IOException {
        assertThat(app.call(command)).endsWith(":1]");
        change("resetchannels (&news:*)");
        assertThat(app.call("PING")).isEqualTo("[pong, ]");
        change("clearselectors");
        assertThatThrownBy(app::read).isInstanceOf(IOException.class);
    }

    @Test
    void deletingAUserClosesItsClientsAndSwitchingItOffOnlyStopsLogins() throws IOException {
        change("off");
        assertThat(admin.call("AUTH app secret")).startsWith("-WRONGPASS");
        assertThat(app.call("ACL WHOAMI")).isEqualTo("app");
        app.send(List.of("BLPOP app:jobs 0"));
        admin.await("CLIENT LIST USER app", "flags=b");
        assertThat(admin.call("ACL DELUSER app nobody")).isEqualTo(":1");
        assertThat(admin.call("RPUSH app:jobs one")).isEqualTo(":1");
        assertThatThrownBy(app::read).isInstanceOf(IOException.class);
        assertThat(admin.call("LLEN app:jobs")).isEqualTo(":1");
    }

    @Test
    void aUserThatDeletesItselfGetsThatReplyAndNoOther() throws IOException {
        app.send(List.of("ACL DELUSER app", "SET app:1 x"));
        assertThat(app.read()).isEqualTo(":1");
        assertThatThrownBy(app::read).isInstanceOf(IOException.class);
        assertThat(admin.call("DBSIZE")).isEqualTo(":0");
    }

    @Test
    void clientsAreListedAndKilledByUser() throws IOException {
        assertThat(admin.call("CLIENT LIST NOT-USER default")).contains(" user=app ");
        assertThat(admin.call("CLIENT KILL USER nobody")).isEqualTo("-ERR No such user 'nobody'");
        assertThat(admin.call("CLIENT KILL USER app")).isEqualTo(":1");
        assertThatThrownBy(app::read).isInstanceOf(IOException.class);
    }

    @Test
    void requirepassIsTheDefaultUsersPasswordAndResetReturnsToThatUser() throws IOException {
        admin.call("ACL SETUSER default >old");
        admin.call("CONFIG SET requirepass new");
        assertThat(app.pipeline(List.of("RESET", "PING", "AUTH old", "AUTH new", "ACL WHOAMI")))
                .map(reply -> reply.toString().split(" ", -1)[0])
                .containsExactly("+RESET", "-NOAUTH", "-WRONGPASS", "+OK", "default");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<hunter2", "#hunter2", "!hunter2", "(+get >hunter2)", "(>hunter2"})
    void aBadRuleChangesNothingAndItsErrorHoldsNoPassword(String rule) throws IOException {
        String before = admin.call("ACL LIST");
        assertThat(admin.call("ACL SETUSER app allkeys " + rule))
                .startsWith("-ERR")
                .doesNotContain("hunter2");
        assertThat(admin.call("ACL LIST")).isEqualTo(before);
    }

    @Test
    void theLogCountsRepeatsWithinAMinuteAndKeepsOnlyTheLatest() throws IOException {
        admin.call("CONFIG SET acllog-max-len 2");
        app.pipeline(List.of("PUBLISH x y", "GET other", "AUTH app hunter2", "GET other"));
        assertThat(admin.call("ACL LOG"))
                .startsWith(
                        "[[count, :2, reason, key, context, toplevel, object, other, username, app")
                .contains("reason, auth", " user=app ")
                .doesNotContain("channel", "hunter2");
        now.addAndGet(61_000);
        app.call("GET other");
        assertThat(admin.call("ACL LOG 1")).startsWith("[[count, :1, reason, key");
        assertThat(admin.call("INFO stats"))
                .contains("denied_auth:1", "denied_cmd:0", "denied_key:3", "denied_channel:1");
    }

    @Test
    void rulesPastTheLimitAreRefusedUntilAUserMakesRoom() throws IOException {
        String rule = " ~" + "k".repeat(60_000);
        int made = 0;
        while (made < 100 && admin.call("ACL SETUSER u" + made + rule).equals("+OK")) {
            made++;
        }
        assertThat(made).isEqualTo(69);
        assertThat(admin.call("ACL SETUSER late" + rule)).contains("at most 4 MiB");
        admin.call("ACL DELUSER u0");
        assertThat(admin.call("ACL SETUSER late" + rule)).isEqualTo("+OK");
    }

    @Test
    void noRuleBindsTheProgramThatEmbedsTheServer() {
        try (Olivine store = Olivine.builder().set("user", "default off -@all").start()) {
            assertThat(store.executeText("SET", "k", "v")).isEqualTo("OK");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    +@all -keys -scan;                     KEYRANGE - +; false
                    +@all -@dangerous -scan;               KEYRANGE - +; false
                    -@all +@read -keys -scan;              KEYRANGE - +; false
                    -keyrange +@read -keys -scan;          KEYRANGE - +; false
                    +keyrange -@read;                      KEYRANGE - +; false
                    +@all -keys -scan (+scan ~x);          KEYRANGE - +; false
                    -@all (~* +@keyspace -keys -scan);     KEYRANGE - +; false
                    +@all -keys -scan +keyrange|[a;        KEYRANGE - +; false
                    +@all -keys -scan +keyrange|-;         KEYRANGE - +; true
                    +@all -keys;                           KEYRANGE - +; true
                    +@all -keys -scan +@keyspace;          KEYRANGE - +; true
                    +@all +keyrange -keys -scan;           KEYRANGE - +; true
                    -@all +keyrange;                       KEYRANGE - +; true
                    +@all -flushall -flushdb;              KEYRANGE - +; true
                    +@all -flushall -flushdb;              DELPREFIX a;  false
                    -@all +@write -flushdb -flushall;      DELPREFIX a;  false
                    +@all -flushall;                       DELPREFIX a;  true
                    +@all -flushall -flushdb +delprefix;   DELPREFIX a;  true
                    """)
    void olivinesOwnCommandsAreDeniedWithTheirCounterpartsUnlessARuleNamesThem(
            String rules, String command, boolean allowed) throws IOException {
        change("allkeys " + rules);
        assertThat(app.call(command).startsWith("-NOPERM")).isEqualTo(!allowed);

        String listed =
                admin.call("ACL LIST").replaceFirst("(?s).*user app (.*), user default.*", "$1");
        assertThat(admin.call("ACL SETUSER copy " + listed)).isEqualTo("+OK");
        assertThat(admin.call("ACL DRYRUN copy " + command).equals("+OK")).isEqualTo(allowed);
    }

    private void change(String rules) throws IOException {
        assertThat(admin.call("ACL SETUSER app " + rules)).isEqualTo("+OK");
    }
}
