/** JSONPath: {@link dev.olivine.json.path.JsonPath} compiles a path and evaluates it. */
package dev.olivine.json.path;
