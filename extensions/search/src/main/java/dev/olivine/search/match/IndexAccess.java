package dev.olivine.search.match;

import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.security.acl.SelectorCheck;

/**
 * Holds clients to their ACL rules. To use an index, a user must be able to read every key that it
 * could hold.
 */
public final class IndexAccess {
    private IndexAccess() {}

    /** Declares what a request needs whose word at a position names an index. */
    public static ExtraAccess toIndexAt(int position, SearchIndexes indexes) {
        return (request, check) -> {
            check.database(0);
            CatalogEntry entry =
                    indexes.catalog().find(Utf8.text(Arguments.word(request, position)));
            if (entry != null) {
                entry.definition()
                        .rule()
                        .prefixes()
                        .forEach(prefix -> check.keysUnder(prefix, SelectorCheck.READ));
            }
        };
    }

    /**
     * Returns the index with a name or an alias. The rules are checked again, since the name may
     * have come to mean another index since the request was let in.
     *
     * @param unknown the error if there is none, with {@code %s} for the name
     */
    public static CatalogEntry require(
            ServerCall call, SearchIndexes indexes, String name, String unknown) {
        CatalogEntry entry = indexes.catalog().find(name);
        if (entry == null) {
            throw SearchArguments.refusal(unknown, name);
        }
        require(call, entry.definition(), SelectorCheck.READ);
        return entry;
    }

    /**
     * Throws unless the client has a permission of {@link SelectorCheck} for all of an index's
     * keys.
     */
    public static void require(ServerCall call, IndexDefinition index, int permission) {
        if (!allows(call, index, permission)) {
            throw new CommandException(
                    "NOPERM User does not have the required permissions to use the index");
        }
    }

    public static boolean allows(ServerCall call, IndexDefinition index, int permission) {
        return index.rule().prefixes().stream()
                .allMatch(prefix -> call.session().login().mayUseKeysUnder(0, prefix, permission));
    }
}
