/**
 * EVAL, FCALL and the commands that manage their scripts. All of them lock every shard, so those
 * locks also guard the interpreters, the script cache and the compiled libraries.
 */
package dev.olivine.server.scripting;
