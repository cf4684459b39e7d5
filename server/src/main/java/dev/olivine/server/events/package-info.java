/** What the server tells clients without being asked. */
@NullMarked
package dev.olivine.server.events;

import org.jspecify.annotations.NullMarked;
