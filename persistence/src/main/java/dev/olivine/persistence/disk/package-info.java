/** The few file operations that persistence needs, behind an interface that tests can fail. */
package dev.olivine.persistence.disk;
