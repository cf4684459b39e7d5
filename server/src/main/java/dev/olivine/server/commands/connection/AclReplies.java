package dev.olivine.server.commands.connection;

import dev.olivine.server.security.acl.DenialLog;
import dev.olivine.server.security.acl.Selector;
import dev.olivine.server.security.acl.User;
import dev.olivine.server.security.acl.UserRights;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Locale;

/** Writes the replies of the ACL subcommands. */
final class AclReplies {
    private static final int SELECTOR_FIELDS = 4;

    private AclReplies() {}

    static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static void texts(Reply reply, List<String> texts) {
        reply.array(texts.size());
        texts.forEach(reply::bulk);
    }

    static void user(Reply reply, @Nullable User user) {
        if (user == null) {
            reply.nil();
            return;
        }
        UserRights rights = user.rights();
        List<Selector> selectors = rights.selectors();
        reply.map(3 + SELECTOR_FIELDS);
        reply.bulk("flags");
        reply.set(rights.flags().size());
        rights.flags().forEach(reply::bulk);
        reply.bulk("passwords");
        texts(reply, rights.passwords());
        fields(reply, selectors.getFirst());
        reply.bulk("selectors");
        reply.array(selectors.size() - 1);
        for (Selector selector : selectors.subList(1, selectors.size())) {
            reply.map(SELECTOR_FIELDS);
            fields(reply, selector);
        }
    }

    static void denials(Reply reply, List<DenialLog.LoggedDenial> entries, long nowMillis) {
        reply.array(entries.size());
        for (DenialLog.LoggedDenial entry : entries) {
            DenialLog.DeniedAttempt event = entry.event();
            reply.map(10);
            reply.field("count", entry.count());
            reply.field("reason", label(event.denial().reason()));
            reply.field("context", label(event.context()));
            reply.field("object", event.denial().object());
            reply.field("username", event.user());
            reply.bulk("age-seconds");
            reply.score((nowMillis - entry.lastMillis()) / 1000.0);
            reply.field("client-info", entry.client());
            reply.field("entry-id", entry.id());
            reply.field("timestamp-created", entry.firstMillis());
            reply.field("timestamp-last-updated", entry.lastMillis());
        }
    }

    private static void fields(Reply reply, Selector selector) {
        reply.field("commands", selector.commands());
        reply.field("keys", selector.keys());
        reply.field("channels", selector.channels());
        reply.field("databases", selector.databases());
    }
}
