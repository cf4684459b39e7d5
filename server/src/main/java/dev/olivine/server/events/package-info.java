/**
 * Messages that the server pushes to clients: pub/sub, keyspace notifications, cache invalidations
 * and the embedded API's change feed.
 */
package dev.olivine.server.events;
