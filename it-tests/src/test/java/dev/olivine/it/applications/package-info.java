/** Libraries that applications are built on, used as their manuals say, with only the port set. */
package dev.olivine.it.applications;
