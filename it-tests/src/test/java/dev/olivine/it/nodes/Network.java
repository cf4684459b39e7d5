package dev.olivine.it.nodes;

import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Io;
import dev.olivine.it.harness.Sandbox;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Puts a proxy between each node and each other one, while clients still reach all of them at
 * 127.0.0.1.
 *
 * <p>The nodes share one list of host names, but each JVM resolves them by a hosts file of its own.
 * There its own name is 127.0.0.1, and the others are a loopback address that only this node uses,
 * and at which the proxies listen. So a proxy knows both ends of its connections, and the daemon
 * needs no switch for it.
 */
public final class Network {
    /** What becomes of the traffic on a link. */
    public enum State {
        OPEN,
        /** Connections are reset, new ones too. */
        RESETTING,
        /** Nothing arrives and nobody is told, as when packets are dropped. */
        SILENT
    }

    private record Link(Node from, Node to, Proxy proxy) {}

    private final List<Link> links = new ArrayList<>();

    /** Renames the nodes, so it must come before their {@link Cluster}. */
    public Network(Sandbox sandbox, List<Node> nodes) {
        nodes.forEach(node -> node.host(name(node)));
        for (Node from : nodes) {
            String exit = "127.0.0." + (2 + nodes.indexOf(from));
            StringBuilder hosts = new StringBuilder("127.0.0.1 localhost " + name(from) + "\n");
            for (Node to : nodes) {
                if (!to.equals(from)) {
                    hosts.append(exit + " " + name(to) + "\n");
                    links.add(new Link(from, to, proxy(sandbox, exit, to.port())));
                    links.add(
                            new Link(
                                    from, to, proxy(sandbox, exit, to.port() + Ports.RAFT_OFFSET)));
                }
            }
            Path file = from.file(".hosts");
            DataFiles.write(file, hosts.toString());
            from.javaOptions("-Djdk.net.hosts.file=" + file);
        }
    }

    /** Cuts a node off from all the others, in both directions. */
    public void isolate(Node node, State state) {
        set(state, (from, to) -> from.equals(node) || to.equals(node));
    }

    /** Cuts two nodes off from each other, while both still reach the rest. */
    public void separate(Node one, Node other, State state) {
        set(state, (from, to) -> List.of(from, to).containsAll(List.of(one, other)));
    }

    /** Opens every link. What a silent one held back arrives now, as TCP would have it. */
    public void heal() {
        set(State.OPEN, (_, _) -> true);
    }

    private void set(State state, BiPredicate<Node, Node> which) {
        links.stream()
                .filter(link -> which.test(link.from(), link.to()))
                .forEach(link -> link.proxy().set(state));
    }

    private static Proxy proxy(Sandbox sandbox, String address, int port) {
        var listen = new InetSocketAddress(InetAddress.ofLiteral(address), port);
        var target = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        Proxy proxy = Io.get(() -> new Proxy(listen, target));
        sandbox.onClose(proxy::close);
        return proxy;
    }

    private static String name(Node node) {
        return "node-" + node.port() + ".test";
    }
}
