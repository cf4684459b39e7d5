/** What runs commands: the path from a parsed request to its reply. */
@NullMarked
package dev.olivine.server.dispatch.runner;

import org.jspecify.annotations.NullMarked;
