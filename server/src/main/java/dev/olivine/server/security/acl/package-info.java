/**
 * ACL users: their rules as text and as a judge of requests, their file, and the log of denials.
 */
package dev.olivine.server.security.acl;
