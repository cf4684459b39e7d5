package dev.olivine.benchmarks.micro;

import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.StreamValue;

import org.openjdk.jmh.annotations.Benchmark;

import java.util.List;

/** Streams whose entries have one field. */
public class StreamBenchmark extends CollectionBenchmark {
    public StreamBenchmark() {}

    @Override
    void add(Key key, int element) {
        StreamValue stream = database.changing().stream(key);
        long millis = stream.exists() ? stream.lastId().millis() + 1 : 1;
        stream.append(new StreamId(millis, 0), List.of(name(0), value(20, 60)));
    }

    @Benchmark
    public boolean find() {
        StreamId id = new StreamId(1L + anyElement(), 0);
        boolean found = database.reading().stream(lockAny()).find(id) != null;
        unlock();
        return found;
    }

    @Benchmark
    public void appendAndTrim() {
        Key key = lockAny();
        add(key, size);
        database.changing().stream(key).trim(1);
        unlock();
    }
}
