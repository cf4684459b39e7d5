/** How commands are declared, and how they are run. */
@NullMarked
package dev.olivine.server.dispatch;

import org.jspecify.annotations.NullMarked;
