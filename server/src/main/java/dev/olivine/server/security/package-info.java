/** Who may connect, and what they may do. */
package dev.olivine.server.security;
