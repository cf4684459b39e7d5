/** RESP2 and RESP3 as bytes: requests in, replies out, and the number formats that Redis uses. */
package dev.olivine.protocol;
