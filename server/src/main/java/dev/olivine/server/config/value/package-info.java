/** The types of settings' values, and how each is parsed and printed. None knows of any setting. */
package dev.olivine.server.config.value;
