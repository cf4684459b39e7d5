/** Who listens to which channels, and the messages on their way to them. */
package dev.olivine.server.events.pubsub;
