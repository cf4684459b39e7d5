/**
 * ACL users: parsing and printing their rules, checking requests against them, the aclfile, and ACL
 * LOG.
 */
package dev.olivine.server.security.acl;
