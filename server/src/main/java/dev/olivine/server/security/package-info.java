/** Who may connect, and what they may do. */
@NullMarked
package dev.olivine.server.security;

import org.jspecify.annotations.NullMarked;
