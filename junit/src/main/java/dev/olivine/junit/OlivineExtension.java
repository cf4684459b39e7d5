package dev.olivine.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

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
    /** JUnit closes what is in a context's store when that context ends. */
    private static final class Slot implements AutoCloseable {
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

    /** Lets a constructor have the server of the method that its instance is made for. */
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
        return annotation == null || classRun ? server(parent) : slot(context).server(annotation);
    }

    private synchronized Slot slot(ExtensionContext owner) {
        // A store also shows its ancestors' values, so the namespace tells the owners apart.
        Store store = owner.getStore(Namespace.create(OlivineExtension.class, owner.getUniqueId()));
        Slot slot = store.get(Slot.class, Slot.class);
        if (slot == null) {
            slot = new Slot();
            store.put(Slot.class, slot);
        }
        return slot;
    }
}
