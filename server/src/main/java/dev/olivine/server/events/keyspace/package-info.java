/** Keyspace notifications: publishes changes to keys as pub/sub messages. */
package dev.olivine.server.events.keyspace;
