package dev.olivine.server.frontend.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.server.telemetry.LatencySpikes;
import dev.olivine.server.telemetry.Readiness;

import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmRuntimeInfoMetric;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Serves /metrics, /health and /ready. The last two take no lock, so nothing can stall them. */
public final class MetricsPort implements AutoCloseable {
    private static final int MAX_SCRAPES_AT_ONCE = 4;

    private final Supplier<Readiness> readiness;
    private final HttpServer http;
    private final HttpHandler metrics;
    private final Semaphore scrapes = new Semaphore(MAX_SCRAPES_AT_ONCE);
    private final ExecutorService threads =
            Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("olivine-http").factory());

    /** Binds the port, and serves. */
    public MetricsPort(
            FrontendServices server,
            CommandTable table,
            LatencySpikes spikes,
            LocalClients clients,
            Supplier<Readiness> readiness)
            throws IOException {
        this.readiness = readiness;
        metrics = new MetricsHandler(registry(server, table, spikes, clients));
        http = bind(server.settings());
        http.createContext("/", this::handle);
        http.setExecutor(threads);
        http.start();
    }

    @Override
    public void close() {
        http.stop(0);
        threads.close();
    }

    private static HttpServer bind(Settings settings) throws IOException {
        String host = settings.get(SettingCatalog.TELEMETRY.metricsBind);
        int port = settings.get(SettingCatalog.TELEMETRY.metricsPort);
        try {
            return HttpServer.create(
                    host.equals("*")
                            ? new InetSocketAddress(port)
                            : new InetSocketAddress(host, port),
                    0);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on %s port %d: %s. Check the settings metrics-bind and metrics-port."
                            .formatted(host, port, e.getMessage()),
                    e);
        }
    }

    private PrometheusRegistry registry(
            FrontendServices server,
            CommandTable table,
            LatencySpikes spikes,
            LocalClients clients) {
        PrometheusRegistry registry = new PrometheusRegistry();
        // The thread metrics are left out, because they pause the JVM to look for deadlocks.
        JvmBufferPoolMetrics.builder().register(registry);
        JvmGarbageCollectorMetrics.builder().register(registry);
        JvmMemoryMetrics.builder().register(registry);
        JvmRuntimeInfoMetric.builder().register(registry);
        ProcessMetrics.builder().register(registry);
        GaugeWithCallback.builder()
                .name("olivine_ready")
                .help("1 while current data is served, as /ready says.")
                .callback(out -> out.call(readiness.get() == Readiness.READY ? 1 : 0))
                .register(registry);
        GaugeWithCallback.builder()
                .name("olivine_aof_queue_bytes")
                .help("Writes that wait for the log's thread. At 8 MiB, writers wait.")
                .callback(out -> out.call((double) server.log().queuedBytes()))
                .register(registry);
        spikes.setListener(new EventMetrics(registry));
        registry.register(new CommandMetrics(table, server.counters()));
        registry.register(new InfoMetrics(table.wordFor("info"), clients, readiness, threads));
        return registry;
    }

    private void handle(HttpExchange exchange) throws IOException {
        Readiness now = readiness.get();
        String word = now.name().toLowerCase(Locale.ROOT);
        switch (String.valueOf(exchange.getRequestURI().getPath())) {
            case "/metrics" -> scrape(exchange);
            case "/health" -> sendText(exchange, HttpURLConnection.HTTP_OK, word);
            case "/ready" ->
                    sendText(
                            exchange,
                            now == Readiness.READY
                                    ? HttpURLConnection.HTTP_OK
                                    : HttpURLConnection.HTTP_UNAVAILABLE,
                            word);
            default ->
                    sendText(
                            exchange,
                            HttpURLConnection.HTTP_NOT_FOUND,
                            "try /metrics, /health or /ready");
        }
    }

    private void scrape(HttpExchange exchange) throws IOException {
        if (!scrapes.tryAcquire()) {
            sendText(exchange, HttpURLConnection.HTTP_UNAVAILABLE, "too many scrapes at once");
            return;
        }
        try {
            metrics.handle(exchange);
        } finally {
            scrapes.release();
        }
    }

    private static void sendText(HttpExchange exchange, int status, String line)
            throws IOException {
        try (exchange) {
            byte[] body = (line + "\n").getBytes(UTF_8);
            boolean headOnly = exchange.getRequestMethod().equals("HEAD");
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(status, headOnly ? -1 : body.length);
            if (!headOnly) {
                exchange.getResponseBody().write(body);
            }
        }
    }
}
