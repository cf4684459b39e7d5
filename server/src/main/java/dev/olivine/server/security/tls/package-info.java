/** Turns PEM files and the {@code tls-*} settings into the JDK's TLS, and keeps that up to date. */
package dev.olivine.server.security.tls;
