/**
 * The server's settings: declared once in {@link dev.olivine.server.config.SettingCatalog}, read
 * from files and flags at the start, and changed by CONFIG SET.
 *
 * <p>Nothing here logs, because logging is set up from the settings. No message repeats a value,
 * because a value can be a password.
 */
package dev.olivine.server.config;
