package dev.olivine.server.security.tls;

import static dev.olivine.server.config.SettingCatalog.TLS;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.config.value.SettingsException;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;

/**
 * Provides TLS for one server's connections, and reloads its certificates. A reload affects only
 * later connections, and one that fails changes nothing. While TLS is off, this class loads none of
 * the JDK's TLS classes and starts no thread.
 */
public final class TlsService implements SettingsListener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TlsService.class);

    private final Set<Setting<?>> tlsSettings =
            SettingCatalog.all().stream()
                    .filter(setting -> setting.name().startsWith("tls-"))
                    .collect(Collectors.toUnmodifiableSet());
    private final Settings settings;
    private final ExecutorService workers;
    private final AtomicReference<@Nullable TlsProfile> profile = new AtomicReference<>();
    private long lastCheckNanos = System.nanoTime();

    public TlsService(Settings settings, ThreadFactory threads) {
        this.settings = settings;
        int count = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        this.workers = Executors.newFixedThreadPool(count, threads);
    }

    /** Reads the files, if the settings use TLS. */
    public void load() throws IOException {
        profile.set(profileFor(settings));
    }

    public SSLEngine newServerEngine() {
        return Objects.requireNonNull(profile.get()).newServerEngine();
    }

    /**
     * Runs a CPU-heavy step of a handshake on a platform thread, and waits for it. Virtual threads
     * are not time-sliced, so a burst of handshakes on the carriers would stall every other client.
     */
    public void runHandshakeTask(Runnable task) {
        CompletableFuture.runAsync(task, workers).join();
    }

    /**
     * Makes a connection to another server secure if {@code tls-replication} says so, and otherwise
     * returns it as it is. As in Redis, the other's certificate must come from a trusted authority,
     * and the name in it is not checked.
     *
     * <p>The socket's read timeout bounds the handshake. To end the connection from another thread,
     * close the plain socket: closing the secure one waits for a write that is stalled.
     */
    public Socket secureForReplication(Socket connected, String host) throws IOException {
        return settings.get(TLS.replication) ? secure(connected, host) : connected;
    }

    /**
     * Like {@link #secureForReplication}, but for MIGRATE's target, for which {@code tls-cluster}
     * decides, as in Redis.
     */
    public Socket secureForMigration(Socket connected, String host) throws IOException {
        return settings.get(TLS.cluster) ? secure(connected, host) : connected;
    }

    private Socket secure(Socket connected, String host) throws IOException {
        SSLSocket socket = Objects.requireNonNull(profile.get()).newClientSocket(connected, host);
        socket.startHandshake();
        return socket;
    }

    /**
     * Begins TLS at either end of a connection between a cluster's nodes. Each end must show a
     * certificate.
     */
    public Socket secureForCluster(Socket connected, boolean accepted) throws IOException {

        TlsProfile current = Objects.requireNonNull(profile.get());
        SSLSocket socket =
                accepted
                        ? current.newServerSocket(connected)
                        : current.newClientSocket(
                                connected, connected.getInetAddress().getHostAddress());
        socket.startHandshake();
        return socket;
    }

    /** Setting any TLS setting, even to the value that it has, reads every file again. */
    @Override
    public Runnable prepare(Settings wanted, List<Setting<?>> named) throws SettingsException {
        if (Collections.disjoint(tlsSettings, named)) {
            return () -> {};
        }
        try {
            TlsProfile next = profileFor(wanted);
            // Replication may have read its setting just before it was switched off.
            return () -> profile.updateAndGet(last -> next == null ? last : next);
        } catch (TlsException e) {
            throw e.asRefusal();
        }
    }

    /**
     * Reloads the certificates if {@code tls-auto-reload-interval} has passed and the files have
     * changed. Only one thread may call this.
     */
    public void reloadIfDue() {
        long interval = Duration.ofSeconds(settings.get(TLS.autoReloadInterval)).toNanos();
        TlsProfile last = profile.get();
        if (interval == 0 || last == null || System.nanoTime() - lastCheckNanos < interval) {
            return;
        }
        lastCheckNanos = System.nanoTime();
        try {
            TlsFileContents sources = TlsFileContents.read(settings);
            if (!sources.equals(last.sources)
                    && profile.compareAndSet(last, new TlsProfile(settings, sources))) {
                LOG.info("Reloaded the TLS certificates");
            }
        } catch (TlsException e) {
            LOG.warn("{}. The certificates that were loaded before stay in use", e.getMessage());
        }
    }

    @Override
    public void close() {
        workers.close();
    }

    private static @Nullable TlsProfile profileFor(Settings settings) throws TlsException {
        boolean used =
                settings.get(TLS.port) != 0
                        || settings.get(TLS.replication)
                        || settings.get(TLS.cluster);
        return used ? new TlsProfile(settings, TlsFileContents.read(settings)) : null;
    }
}
