package dev.olivine.server.dispatch.api;

import dev.olivine.storage.ModuleType;

/**
 * A type of value with its commands: all that it takes to add a type to the server.
 *
 * <p>The daemon finds extensions with {@link java.util.ServiceLoader}, so name the class in {@code
 * META-INF/services/dev.olivine.server.dispatch.api.TypeExtension}. A program that embeds Olivine
 * passes the ones it wants to {@code Olivine.Builder.extension}.
 *
 * <p>A command reaches its value with {@code call.db().reading().module(key, this)}, or {@code
 * changing()} to change it. The log, replicas and a cluster repeat a write command as it came, so
 * it must do the same each time, or else log what it did with {@code call.effects().logAs(...)}.
 * The commands that work on any key, such as DEL, COPY, EXPIRE, DUMP and SCAN, need nothing from
 * the extension.
 *
 * <p>{@code TallyType}, in the tests of {@code it-tests}, is a complete example.
 *
 * @param <V> the class of the values
 */
public interface TypeExtension<V> extends ModuleType<V> {
    /**
     * Declares the type's commands. It is called for each command table, and must make new ones.
     */
    CommandFamily commands();
}
