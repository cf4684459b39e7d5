package dev.olivine.it.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs the daemons of a class's tests with the JVM's optimizing compiler, which reorders memory
 * accesses as it does for users. {@code -Dolivine.optimized=true} does so for every class.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface OptimizingCompiler {}
