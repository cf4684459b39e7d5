/** Pub/sub and MONITOR: who is subscribed to what, and each client's queue of pushed messages. */
package dev.olivine.server.events.pubsub;
