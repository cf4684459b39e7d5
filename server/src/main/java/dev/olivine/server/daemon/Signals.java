package dev.olivine.server.daemon;

import dev.olivine.server.Server;
import dev.olivine.server.commands.admin.ServerLifecycle.Saving;
import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.config.value.ShutdownOption;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Stops the server on SIGTERM and SIGINT, as {@code shutdown-on-sigterm} and {@code
 * shutdown-on-sigint} say.
 *
 * <p>A shutdown hook hears both signals, and cannot tell them apart. So once the two settings
 * differ, SIGINT gets a handler of its own. Other servers are spared the time that this takes.
 */
final class Signals implements SettingsListener {
    private static final Logger LOG = LoggerFactory.getLogger(Signals.class);
    private static final Duration RETRY_SHUTDOWN = Duration.ofSeconds(5);

    private final Settings settings;
    private final Supplier<@Nullable Server> running;

    /** {@code running} returns null until the server has loaded its data. */
    Signals(Settings settings, Supplier<@Nullable Server> running) {
        this.settings = settings;
        this.running = running;
    }

    void install() {
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> stop(SettingCatalog.DAEMON.onSigterm), "olivine-signal"));
        separateSigint(settings);
    }

    @Override
    public Runnable prepare(Settings wanted, List<Setting<?>> named) {
        return () -> separateSigint(wanted);
    }

    private void separateSigint(Settings wanted) {
        if (!wanted.get(SettingCatalog.DAEMON.onSigint)
                .equals(wanted.get(SettingCatalog.DAEMON.onSigterm))) {
            try {
                handle("INT", () -> stop(SettingCatalog.DAEMON.onSigint));
            } catch (ReflectiveOperationException e) {
                LOG.warn(
                        "This JVM cannot handle SIGINT, so shutdown-on-sigterm holds for it too",
                        e);
            }
        }
    }

    /**
     * Calls {@code sun.misc.Signal} by reflection, because javac cannot be told not to warn of it.
     */
    private static void handle(String name, Runnable action) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        MethodHandle run =
                MethodHandles.publicLookup()
                        .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                        .bindTo(action);
        signal.getMethod("handle", signal, handler)
                .invoke(
                        null,
                        signal.getConstructor(String.class).newInstance(name),
                        MethodHandleProxies.asInterfaceInstance(
                                handler, MethodHandles.dropArguments(run, 0, signal)));
    }

    /**
     * Never returns, because the JVM would then exit with the signal's status. The main thread ends
     * the process once the server has stopped.
     */
    private void stop(Setting<Set<ShutdownOption>> how) {
        LOG.info("Shutting down on a signal");
        Server server = running.get();
        if (server == null) {
            // Nothing has been served yet, and startup is safe to interrupt at any step.
            Runtime.getRuntime().halt(0);
            return;
        }
        while (true) {
            Set<ShutdownOption> options = settings.get(how);
            try {
                server.shutDown(
                        saving(options),
                        options.contains(ShutdownOption.NOW),
                        options.contains(ShutdownOption.FORCE));
            } catch (IOException e) {
                LOG.error(
                        "Still serving, and trying again. SHUTDOWN NOSAVE FORCE gives up the"
                                + " unsaved data");
            }
            LockSupport.parkNanos(RETRY_SHUTDOWN.toNanos());
        }
    }

    private static Saving saving(Set<ShutdownOption> options) {
        if (options.contains(ShutdownOption.SAVE)) {
            return Saving.SAVE;
        }
        return options.contains(ShutdownOption.NOSAVE) ? Saving.NOSAVE : Saving.AS_CONFIGURED;
    }
}
