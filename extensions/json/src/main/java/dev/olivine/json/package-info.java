/**
 * The JSON type. {@link dev.olivine.json.JsonExtension} registers it, and gives other extensions
 * the stored documents. Each of the packages {@code value}, {@code text}, {@code path} and {@code
 * commands} uses only those before it.
 */
package dev.olivine.json;
