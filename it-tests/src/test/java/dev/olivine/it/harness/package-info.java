/** Starts servers as processes, talks to them, and looks at what they leave on disk. */
package dev.olivine.it.harness;
