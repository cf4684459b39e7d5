/** Client-side caching: tracks which clients have read which keys, and sends them invalidations. */
package dev.olivine.server.events.tracking;
