/** Moving keys between servers: DUMP, RESTORE and MIGRATE. */
package dev.olivine.server.transfer;
