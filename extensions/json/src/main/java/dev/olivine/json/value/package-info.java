/**
 * JSON values. A {@link dev.olivine.json.value.JsonValue} is immutable, and an edit makes a new one
 * that shares all but a few kilobytes with the old.
 */
package dev.olivine.json.value;
