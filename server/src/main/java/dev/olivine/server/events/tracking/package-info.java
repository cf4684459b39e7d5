/** Client-side caching: who may have cached which keys, and telling them when those change. */
package dev.olivine.server.events.tracking;
