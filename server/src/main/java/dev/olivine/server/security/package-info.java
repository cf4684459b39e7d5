/**
 * Authentication, authorization and encryption: ACL users in {@code acl}, and TLS in {@code tls}.
 */
package dev.olivine.server.security;
