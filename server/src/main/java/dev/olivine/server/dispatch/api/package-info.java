/** What a command may use: its declaration, its arguments, its database and its reply. */
@NullMarked
package dev.olivine.server.dispatch.api;

import org.jspecify.annotations.NullMarked;
