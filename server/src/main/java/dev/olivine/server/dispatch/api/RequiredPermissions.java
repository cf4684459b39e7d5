package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.security.acl.AccessRequest;
import dev.olivine.server.security.acl.SelectorCheck;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** What one command needs of a user, worked out from its declaration. */
public final class RequiredPermissions {
    private static final Set<AclCategory> ABOUT_DATA =
            Set.of(AclCategory.KEYSPACE, AclCategory.READ, AclCategory.WRITE);

    private final Command command;
    private final List<String> names;
    private final List<List<String>> counterparts;
    private final boolean usesSelectedDatabase;

    public RequiredPermissions(Command command) {
        this.command = command;
        names = namesOf(command);
        counterparts = command.counterparts().stream().map(RequiredPermissions::namesOf).toList();
        usesSelectedDatabase =
                command.hasKeys() || !Collections.disjoint(command.categories(), ABOUT_DATA);
    }

    /** Returns what ACL rules see of one request of the command, with a database selected. */
    public AccessRequest of(Request request, int database) {
        return new AccessRequest() {
            @Override
            public List<String> names() {
                return names;
            }

            @Override
            public List<List<String>> equivalentCommands() {
                return counterparts;
            }

            @Override
            public boolean isForEveryone() {
                return command.flags().contains(CommandFlag.NO_AUTH);
            }

            @Override
            public String word(int index) {
                return index < request.count() ? request.text(index, MAX_ARGUMENT_BYTES) : "";
            }

            @Override
            public void reportAccesses(SelectorCheck inspection) {
                showKeys(request, inspection);
                command.extraAccess().show(request, inspection);
                if (usesSelectedDatabase) {
                    inspection.selectedDatabase(database);
                }
            }
        };
    }

    private static List<String> namesOf(Command command) {
        List<String> names = new ArrayList<>(List.of(command.name()));
        if (command.isSubcommand()) {
            names.add(command.name().substring(0, command.name().indexOf('|')));
        }
        command.categories().forEach(category -> names.add(category.ruleName()));
        return names;
    }

    private void showKeys(Request request, SelectorCheck inspection) {
        for (KeySpec spec : command.lockedKeys()) {
            int permissions = permissions(command.keyUse(spec, request).flags());
            int end = spec.end(request);
            for (int index = spec.first(request); index < end; index += spec.step()) {
                inspection.key(Arguments.word(request, index), permissions);
            }
        }
    }

    private static int permissions(List<String> flags) {
        int permissions = SelectorCheck.EITHER;
        for (int i = 0; i < flags.size(); i++) {
            permissions |=
                    switch (flags.get(i)) {
                        case "access" -> SelectorCheck.READ;
                        case "insert", "update", "delete" -> SelectorCheck.WRITE;
                        default -> SelectorCheck.EITHER;
                    };
        }
        return permissions;
    }
}
