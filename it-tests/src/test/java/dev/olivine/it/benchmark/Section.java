package dev.olivine.it.benchmark;

import java.io.IOException;

/** A part of the benchmark. It measures what the rig wants of it, and prints its own tables. */
interface Section {
    void measure(Rig rig) throws IOException, InterruptedException;
}
