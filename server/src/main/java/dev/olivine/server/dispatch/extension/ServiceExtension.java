package dev.olivine.server.dispatch.extension;

import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;

/**
 * An extension that runs beside the keys, as search does.
 *
 * <p>The daemon finds these with {@link java.util.ServiceLoader}, so name the class in {@code
 * META-INF/services/dev.olivine.server.dispatch.extension.ServiceExtension}. A program that embeds
 * Olivine passes the ones it wants to {@code Olivine.Builder.extension}. One extension may serve
 * many servers, so whatever changes belongs in its {@link ExtensionService}.
 */
public interface ServiceExtension {
    /**
     * What a server gives an extension.
     *
     * @param threads makes threads that the server waits for when it closes
     * @param heapHasRoom whether the keyspace may still grow, which work in the background must ask
     */
    record ExtensionHost(Keyspace keyspace, ThreadFactory threads, BooleanSupplier heapHasRoom) {}

    /** An extension's part of one server. */
    interface ExtensionService {
        /**
         * Declares the commands. It is called for each command table, and must make new ones. Their
         * writes are also run from the log, before {@link #start}.
         */
        List<CommandFamily> commands();

        /**
         * Says that the data is loaded, so that background work may begin. A tool never calls it.
         */
        void start();

        /** Tells its threads and its running commands to end. It must not wait for them. */
        void stop();
    }

    /**
     * Returns the types that it stores: {@code AuxiliaryType}s for what belongs to no key, and any
     * {@code TypeExtension}s.
     */
    List<ModuleType<?>> types();

    /** Makes the extension's part of a server, whose data is yet to be loaded. */
    ExtensionService open(ExtensionHost host);
}
