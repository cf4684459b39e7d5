/** The JSON commands. */
package dev.olivine.json.commands;
