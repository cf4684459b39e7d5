package dev.olivine.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.Olivine;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

import java.util.List;

/** Ties a server's life to the class or method that has the nearest {@link OlivineTest}. */
final class OlivineExtension implements BeforeAllCallback, BeforeEachCallback, ParameterResolver {
    /** Holds a lazily started server. JUnit closes it when the context that stores it ends. */
    private static final class ServerHolder implements AutoCloseable {
        @GuardedBy("this")
        private @Nullable OlivineServer server;

        synchronized OlivineServer server(OlivineTest annotation) {
            if (server == null) {
                server = new OlivineServer(List.of(annotation.settings()), annotation.ticking());
            }
            return server;
        }

        @Override
        public synchronized void close() {
            if (server != null) {
                server.stop();
            }
        }
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        server(context); // So that a bad setting fails the class once, and not every test.
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        server(context).reset();
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == OlivineServer.class || type == TestClock.class || type == Olivine.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        OlivineServer server = server(context);
        return type == TestClock.class
                ? server.clock()
                : type == Olivine.class ? server.store() : server;
    }

    /**
     * Lets a test's constructor receive the server of the method that the instance is created for.
     */
    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    private OlivineServer server(ExtensionContext context) {
        OlivineTest annotation =
                findAnnotation(context.getElement(), OlivineTest.class).orElse(null);
        ExtensionContext parent = context.getParent().orElse(null);
        if (parent == null) {
            throw new ExtensionConfigurationException("No @OlivineTest applies here");
        }
        // Each run of a parameterized class has a context, below the one that @BeforeAll sees.
        boolean classRun =
                context.getTestMethod().isEmpty()
                        && parent.getElement().equals(context.getElement());
        return annotation == null || classRun ? server(parent) : holder(context).server(annotation);
    }

    private synchronized ServerHolder holder(ExtensionContext owner) {
        // A store also returns its ancestors' values, so each owner needs its own namespace.
        Store store = owner.getStore(Namespace.create(OlivineExtension.class, owner.getUniqueId()));
        ServerHolder holder = store.get(ServerHolder.class, ServerHolder.class);
        if (holder == null) {
            holder = new ServerHolder();
            store.put(ServerHolder.class, holder);
        }
        return holder;
    }
}
