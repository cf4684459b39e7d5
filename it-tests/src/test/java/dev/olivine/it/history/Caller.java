package dev.olivine.it.history;

import static java.util.stream.Collectors.joining;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.history.HistoryRequest.Sending;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A connection to one node, all of whose requests are recorded. It never sends one twice. */
final class Caller implements AutoCloseable {
    /** Outlasts any fault, so that it hears what a node says when it comes back. */
    static final Duration PATIENT = Duration.ofSeconds(40);

    private final Recorder recorder;
    private final int port;
    private final Client client;
    private List<HistoryRequest> pending = List.of();
    private Sending sending;
    private boolean broken;

    /** Throws {@link UncheckedIOException} if the node is down. */
    Caller(Recorder recorder, int port, Duration patience) {
        this.recorder = recorder;
        this.port = port;
        client = new Client(port, patience);
    }

    /** The connection, for commands that are not recorded. */
    Client client() {
        return client;
    }

    /** Whether a reply has failed to come, after which the connection is of no use. */
    boolean isBroken() {
        return broken;
    }

    /** Writes a pipeline, which must be followed by {@link #collect}. */
    void send(List<HistoryRequest> requests) {
        pending = requests;
        sending = new Sending(recorder.now(), port);
        client.offer(
                requests.stream().flatMap(each -> each.commands().stream()).collect(joining()));
    }

    List<Operation> collect() {
        List<Operation> operations = new ArrayList<>();
        for (HistoryRequest request : pending) {
            Operation operation = outcomeOf(request);
            recorder.add(request, operation);
            operations.add(operation);
        }
        return operations;
    }

    List<Operation> call(List<HistoryRequest> requests) {
        send(requests);
        return collect();
    }

    @Override
    public void close() {
        client.close();
    }

    private Operation outcomeOf(HistoryRequest request) {
        if (!broken) {
            try {
                List<ParsedReply> replies =
                        request.commands().stream().map(_ -> client.read()).toList();
                return request.answered(sending, recorder.now(), replies.getLast());
            } catch (UncheckedIOException noReply) {
                broken = true;
            }
        }
        return request.unanswered(sending);
    }
}
