/**
 * The RESP2 and RESP3 wire format: parsing requests, encoding replies, and Redis's number syntax.
 */
package dev.olivine.protocol;
