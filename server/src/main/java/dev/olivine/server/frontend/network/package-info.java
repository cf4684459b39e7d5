/**
 * Serves clients over sockets. Each connection has one virtual thread, and a second one while it is
 * blocked, subscribed or stalled. Start at {@link dev.olivine.server.frontend.network.Connection}.
 */
package dev.olivine.server.frontend.network;
