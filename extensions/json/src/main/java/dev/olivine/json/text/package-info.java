/** Reads and writes JSON text, and reads the CBOR in which Redis 8.8 stores documents. */
package dev.olivine.json.text;
