/** The ways into a server: sockets, the embedded API and the metrics port. */
package dev.olivine.server.frontend;
