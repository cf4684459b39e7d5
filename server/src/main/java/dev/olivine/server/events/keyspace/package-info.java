/** Keyspace notifications: the changes that units make, as messages on channels. */
package dev.olivine.server.events.keyspace;
