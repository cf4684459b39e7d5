package dev.olivine.it.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives the daemons of a class's tests four carrier threads. On two cores a daemon has only one, so
 * it never runs two clients' commands at once, and a missing lock goes unnoticed.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface FourCarriers {}
