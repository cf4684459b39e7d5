/** Clients that wait for keys, and how the units that write those keys serve them. */
package dev.olivine.server.engine.blocking;
