package dev.olivine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

import java.util.concurrent.FutureTask;

/** Scripts that run on an embedding program's own threads. */
class EmbeddedScriptTest {
    /** Its commands run at every depth of Java calls that Lua allows. */
    private static final String NESTING =
            """
            local function nest(depth)
              redis.call('INCR', 'a') redis.call('INCR', 'b')
              if depth > 0 then pcall(nest, depth - 1) end
            end
            nest(60)
            """;

    @Test
    void onANearlyFullStackAScriptIsRefusedAndTheServerStaysWhole() throws Exception {
        try (Olivine db = Olivine.builder().start()) {
            FutureTask<String> refusal = new FutureTask<>(() -> runEverDeeper(db, 0));
            new Thread(null, refusal, "small stack", 400 * 1024).start();

            assertThat(refusal.get()).contains("too little stack");
            assertThat(db.get("a")).isNotNull().isEqualTo(db.get("b"));
            assertThat(db.execute("EVAL", "return redis.call('DEL', 'a', 'b')", 0)).isEqualTo(2L);
        }
    }

    @Test
    void aScriptThatCloseEndsTellsItsCallerSo() throws Exception {
        FutureTask<Object> script;
        try (Olivine db = Olivine.builder().set("busy-reply-threshold", "1").start()) {
            script =
                    new FutureTask<>(
                            () ->
                                    db.execute(
                                            "EVAL",
                                            "redis.call('SET', 'a', 1) while true do end",
                                            0));
            Thread.ofPlatform().start(script);
            assertThatThrownBy(
                            () -> {
                                while (!script.isDone()) {
                                    db.get("a");
                                }
                            })
                    .hasMessageStartingWith("BUSY");
        }
        assertThatThrownBy(script::get)
                .cause()
                .hasMessageContainingAll("shutting down", "None of its writes is kept");
    }

    /**
     * Returns the first error's message. It goes on from where it is, since a new descent could
     * have frames of another size once the JVM has recompiled them, and overflow before any script
     * ran.
     */
    private static String runEverDeeper(Olivine db, int depth) {
        String error = depth % 50 == 0 ? errorOfScript(db) : "";
        return error.isEmpty() ? runEverDeeper(db, depth + 1) : error;
    }

    /** Returns "" if the script ran. */
    private static String errorOfScript(Olivine db) {
        try {
            db.execute("EVAL", NESTING, 0);
            return "";
        } catch (RuntimeException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
