package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.server.access.Attempt;
import dev.olivine.server.access.Inspection;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** What one command needs of a user, worked out from its declaration. */
final class Needs {
    private static final Set<Category> ABOUT_DATA =
            Set.of(Category.KEYSPACE, Category.READ, Category.WRITE);

    private final Command command;
    private final List<String> names;
    private final List<List<String>> counterparts;
    private final boolean usesSelectedDatabase;

    Needs(Command command) {
        this.command = command;
        names = namesOf(command);
        counterparts = command.counterparts.stream().map(Needs::namesOf).toList();
        usesSelectedDatabase =
                command.hasKeys() || !Collections.disjoint(command.categories(), ABOUT_DATA);
    }

    /** One request of the command, with a database selected. */
    Attempt of(Request request, int database) {
        return new Attempt() {
            @Override
            public List<String> names() {
                return names;
            }

            @Override
            public List<List<String>> counterparts() {
                return counterparts;
            }

            @Override
            public boolean isForEveryone() {
                return command.flags().contains(Flag.NO_AUTH);
            }

            @Override
            public String word(int index) {
                return index < request.count() ? request.text(index, MAX_ARGUMENT_BYTES) : "";
            }

            @Override
            public void show(Inspection inspection) {
                showKeys(request, inspection);
                command.reach.show(request, inspection);
                if (usesSelectedDatabase) {
                    inspection.selectedDatabase(database);
                }
            }
        };
    }

    private static List<String> namesOf(Command command) {
        List<String> names = new ArrayList<>(List.of(command.name()));
        if (command.isSubcommand) {
            names.add(command.name().substring(0, command.name().indexOf('|')));
        }
        command.categories().forEach(category -> names.add(RuleNames.of(category)));
        return names;
    }

    private void showKeys(Request request, Inspection inspection) {
        for (KeySpec spec : command.keySpecs) {
            int permissions = permissions(command.keyUse(spec, request).flags());
            int end = spec.end(request);
            for (int index = spec.first(request); index < end; index += spec.step()) {
                inspection.key(Reach.word(request, index), permissions);
            }
        }
    }

    private static int permissions(List<String> flags) {
        int permissions = Inspection.EITHER;
        for (int i = 0; i < flags.size(); i++) {
            permissions |=
                    switch (flags.get(i)) {
                        case "access" -> Inspection.READ;
                        case "insert", "update", "delete" -> Inspection.WRITE;
                        default -> Inspection.EITHER;
                    };
        }
        return permissions;
    }
}
