/** How the changes to a keyspace are announced: to one unit's observers, and to listeners. */
package dev.olivine.storage.change;
