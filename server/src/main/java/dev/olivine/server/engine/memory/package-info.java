/** How the heap is shared out, so that a client is refused before the JVM runs out. */
package dev.olivine.server.engine.memory;
