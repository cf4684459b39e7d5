/** Following a Redis or Valkey primary, backups through SYNC, and WAIT. */
package dev.olivine.server.replication;
