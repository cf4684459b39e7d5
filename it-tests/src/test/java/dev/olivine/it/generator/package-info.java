/**
 * Seeded commands for the differential test. Every {@link
 * dev.olivine.it.generator.CommandGenerator} in this package takes part, so a new command family
 * joins by adding its class here.
 */
package dev.olivine.it.generator;
