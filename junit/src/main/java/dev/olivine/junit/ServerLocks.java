package dev.olivine.junit;

import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import org.junit.jupiter.api.parallel.ResourceLocksProvider;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Keeps tests that share a server, and so a keyspace and a clock, from running at once. */
final class ServerLocks implements ResourceLocksProvider {
    @Override
    public Set<Lock> provideForMethod(List<Class<?>> enclosing, Class<?> testClass, Method method) {
        if (isAnnotated(method, OlivineTest.class)) {
            return Set.of();
        }
        List<Class<?>> owner = new ArrayList<>(enclosing);
        owner.add(testClass);
        while (owner.size() > 1 && !isAnnotated(owner.getLast(), OlivineTest.class)) {
            owner.removeLast();
        }
        return Set.of(new Lock(OlivineTest.class.getName() + owner));
    }
}
