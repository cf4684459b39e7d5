package dev.olivine.it.harness;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Supplies a test's parameters, and attaches what its servers printed to a failure.
 *
 * <ul>
 *   <li>A {@link ServerProcess} is the daemon that all tests share, with default settings and no
 *       keys. A test that changes settings or stops the server takes a sandbox instead.
 *   <li>A {@link Client} is a new connection to that daemon.
 *   <li>A {@link Sandbox} is new and empty.
 * </ul>
 */
public final class Fixtures implements ParameterResolver, TestExecutionExceptionHandler {
    private static final Namespace NAMESPACE = Namespace.create(Fixtures.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
        return Set.of(ServerProcess.class, Client.class, Sandbox.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext test) {
        Class<?> type = parameter.getParameter().getType();
        Store store = test.getStore(NAMESPACE);
        if (type == Sandbox.class) {
            Sandbox sandbox = new Sandbox(JvmOptions.of(test.getRequiredTestClass()));
            store.put(sandbox, sandbox);
            sandboxes(test).all().add(sandbox);
            return sandbox;
        }
        ServerProcess server =
                store.computeIfAbsent(Loan.class, _ -> borrow(test), Loan.class).server();
        return type == ServerProcess.class ? server : server.connect();
    }

    @Override
    public void handleTestExecutionException(ExtensionContext test, Throwable failure)
            throws Throwable {
        for (Sandbox sandbox : sandboxes(test).all()) {
            failure.addSuppressed(new Output(sandbox.output()));
        }
        throw failure;
    }

    private static Loan borrow(ExtensionContext test) {
        Store run = test.getRoot().getStore(NAMESPACE);
        boolean onDisk = test.getRequiredTestClass().isAnnotationPresent(ValuesOnDisk.class);
        String[] flags =
                onDisk
                        ? new String[] {"--values-on-disk", "yes", "--maxmemory", "64kb"}
                        : new String[0];
        JvmOptions jvm = JvmOptions.of(test.getRequiredTestClass()).withOptimizingCompiler();
        Sandbox sandbox =
                run.computeIfAbsent(
                        List.of("sandbox", onDisk, jvm), _ -> new Sandbox(jvm), Sandbox.class);
        sandboxes(test).all().add(sandbox);
        ServerProcess server =
                run.computeIfAbsent(
                        List.of("server", onDisk, jvm),
                        _ -> sandbox.olivine(flags).start(),
                        ServerProcess.class);
        try (Client client = server.connect()) {
            client.call("FLUSHALL");
        }
        return new Loan(server);
    }

    private static InUse sandboxes(ExtensionContext test) {
        return test.getStore(NAMESPACE)
                .computeIfAbsent(
                        test.getUniqueId(), _ -> new InUse(new ArrayList<>()), InUse.class);
    }

    private record InUse(List<Sandbox> all) {}

    /** One test's use of the shared daemon. */
    private record Loan(ServerProcess server) implements AutoCloseable {
        @Override
        public void close() {
            server.closeClients();
        }
    }

    private static final class Output extends Exception {
        Output(String text) {
            super("\n" + text, null, false, false);
        }
    }
}
