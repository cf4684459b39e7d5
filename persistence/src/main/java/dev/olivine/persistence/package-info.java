/** The data directory over a server's life: recovery, snapshots, rewrites and repair. */
package dev.olivine.persistence;
