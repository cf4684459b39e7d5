package dev.olivine.it.generator;

import dev.olivine.it.harness.Peer;

import org.junit.platform.commons.support.ReflectionSupport;

import java.util.Comparator;
import java.util.List;

/** Makes up commands of one family, valid and not. */
public interface CommandGenerator {
    /** The server whose replies are the right ones. */
    default Peer peer() {
        return Peer.VALKEY;
    }

    Step next(RandomArguments random);

    /** Every family in this package that a peer judges, in a fixed order. */
    static List<CommandGenerator> judgedBy(Peer peer) {
        return ReflectionSupport.findAllClassesInPackage(
                        CommandGenerator.class.getPackageName(),
                        type ->
                                CommandGenerator.class.isAssignableFrom(type)
                                        && !type.isInterface(),
                        _ -> true)
                .stream()
                .sorted(Comparator.comparing(Class::getName))
                .map(type -> (CommandGenerator) ReflectionSupport.newInstance(type))
                .filter(family -> family.peer() == peer)
                .toList();
    }
}
