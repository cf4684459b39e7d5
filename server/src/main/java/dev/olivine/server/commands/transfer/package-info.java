/** Moving keys between servers: DUMP, RESTORE and MIGRATE. */
package dev.olivine.server.commands.transfer;
