/** The one path that every unit of work takes through the shards and the log. */
package dev.olivine.server.engine;
