/** The server's entry points: sockets, the embedded API and the metrics port. */
package dev.olivine.server.frontend;
