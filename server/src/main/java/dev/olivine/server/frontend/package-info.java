/** The ways into a server: sockets, the embedded API and the metrics port. */
@NullMarked
package dev.olivine.server.frontend;

import org.jspecify.annotations.NullMarked;
