package dev.olivine.junit;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a Redis-compatible server for a test class, or for one test method. A constructor, a test or
 * a lifecycle method may then take an {@link OlivineServer}, its {@link TestClock} or its {@link
 * dev.olivine.Olivine} as a parameter.
 *
 * <p>A class's server keeps one port from {@code @BeforeAll} to {@code @AfterAll}, and is shared
 * with its {@code @Nested} classes. Before each test it is emptied, and its settings and clock are
 * put back. A nested class or a method with this annotation has a server of its own. Under parallel
 * execution the tests that share a server take turns, and others run beside them.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(OlivineExtension.class)
@ResourceLock(providers = ServerLocks.class)
public @interface OlivineTest {
    /** Settings, each a name, a space and a value, such as {@code "maxmemory 10mb"}. */
    String[] settings() default {};

    /** Whether the clock also runs with real time, rather than only when it is advanced. */
    boolean ticking() default false;
}
