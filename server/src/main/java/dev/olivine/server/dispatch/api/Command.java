package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.runner.DiskValueFetcher;
import dev.olivine.server.telemetry.CommandStats;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A command's one declaration. It drives the arity check, locking, ACL, COMMAND and the manual.
 *
 * <p>Start with {@link #write}, {@link #read} or {@link #control}, from a usage line in the {@link
 * UsageParser} notation, and finish with {@link Builder#runs}. A subcommand's name is
 * "parent|child".
 */
public final class Command {
    /** Which shards a command locks. */
    public enum Scope {
        /** Those of its keys, if it has any. */
        KEYS,

        EVERY_SHARD,

        /** Those of the client's watch and transaction. Inside MULTI it runs at once. */
        ENDS_TRANSACTION,

        /** Those of the client's watch. */
        WATCHED
    }

    private final Builder declared;
    Consumer<Call> body;
    public final KeySpec[] keySpecs;
    public final KeySpec[] valueKeys;
    public final Predicate<Request> readsValuesIf;
    public final BiConsumer<Call, DiskValueFetcher> otherValues;
    public final boolean readsValues;
    public final @Nullable Consumer<Request> preparation;
    final ExtraAccess reach;
    final List<Command> counterparts;
    public final String event;
    public final Scope scope;
    public final @Nullable Predicate<Request> locksEveryShardIf;
    public final boolean writes;
    public final boolean mayWrite;
    public final boolean reads;
    public final boolean grows;
    public final boolean blocks;
    final boolean isSubcommand;
    public final boolean runsWhenSubscribed;
    public final boolean needsSession;
    public final boolean isFast;

    /** Monitors are shown it as it begins, ahead of the commands that it runs. */
    public final boolean runsScript;

    public final SecretArguments secrets;
    public final CommandStats stats = new CommandStats();
    private final List<KeySpec> declaredKeySpecs;
    private final String name;
    private final int arity;
    private final Set<CommandFlag> flags;

    private Command(Builder declared, Consumer<Call> body) {
        this.declared = declared;
        this.body = body;
        this.keySpecs =
                declared.keySpecs.stream()
                        .filter(spec -> spec.use() != KeyUse.NOT_A_KEY)
                        .toArray(KeySpec[]::new);
        this.declaredKeySpecs = List.copyOf(declared.keySpecs);
        this.valueKeys = declared.valueKeys.toArray(KeySpec[]::new);
        this.readsValuesIf = declared.readsValuesIf;
        this.otherValues = declared.otherValues == null ? (_, _) -> {} : declared.otherValues;
        this.readsValues = valueKeys.length > 0 || declared.otherValues != null;
        this.preparation = declared.preparation;
        this.reach = declared.reach;
        this.counterparts = declared.counterparts;
        this.event = declared.event == null ? declared.name : declared.event;
        this.scope = declared.scope;
        this.locksEveryShardIf = declared.locksEveryShardIf;
        this.name = declared.name;
        this.arity = declared.arity;
        this.runsWhenSubscribed = declared.runsWhenSubscribed;
        this.needsSession = declared.needsSession;
        this.isSubcommand = name.contains("|");
        this.flags = Collections.unmodifiableSet(declared.flags);
        this.writes = flags.contains(CommandFlag.WRITE);
        this.mayWrite = declared.mayWrite;
        this.reads = flags.contains(CommandFlag.READONLY);
        this.isFast = flags.contains(CommandFlag.FAST);
        this.runsScript = flags.contains(CommandFlag.SKIP_MONITOR);
        // What may be sent before AUTH may be a way to log in, so it is hidden unless it says more.
        SecretArguments usual =
                flags.contains(CommandFlag.NO_AUTH)
                        ? SecretArguments.from(1)
                        : SecretArguments.NONE;
        this.secrets = declared.secrets == null ? usual : declared.secrets;
        this.blocks = flags.contains(CommandFlag.BLOCKING);
        this.grows = flags.contains(CommandFlag.DENYOOM);
    }

    /** Declares a command that may change keys. */
    public static Builder write(String usage) {
        return new Builder(usage).flags(CommandFlag.WRITE).in(AclCategory.WRITE);
    }

    /** Declares a command that only reads keys. */
    public static Builder read(String usage) {
        return new Builder(usage).flags(CommandFlag.READONLY).in(AclCategory.READ);
    }

    /** Declares a command about the connection or the server. */
    public static Builder control(String usage) {
        return new Builder(usage);
    }

    public String name() {
        return name;
    }

    /** Gives it another body, made from the one that it has. Only before the server starts. */
    public void redefine(UnaryOperator<Consumer<Call>> change) {
        body = change.apply(body);
    }

    /** The arguments, in the {@link UsageParser} notation. */
    public String arguments() {
        return declared.arguments;
    }

    /** The number of words with the name, or if negative, minus the least number. */
    public int arity() {
        return arity;
    }

    public boolean accepts(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    public Set<CommandFlag> flags() {
        return flags;
    }

    public Set<AclCategory> categories() {
        Set<AclCategory> categories = EnumSet.copyOf(declared.categories);
        categories.add(flags.contains(CommandFlag.FAST) ? AclCategory.FAST : AclCategory.SLOW);
        return categories;
    }

    public List<CommandTip> tips() {
        return declared.tips;
    }

    public List<KeySpec> keySpecs() {
        return declaredKeySpecs;
    }

    /** Whether it may write, or would be passed on to a replica. Its shards must be locked. */
    public boolean isPassedOn(Request request) {
        return writes || declared.isPassedOn.test(request);
    }

    public Scope scope() {
        return scope;
    }

    /** Whether it runs a script, which may turn out to write. */
    public boolean mayWrite() {
        return mayWrite;
    }

    public boolean hasKeys() {
        return keySpecs.length > 0;
    }

    /** What one request does with the keys of a spec. */
    public KeyUse keyUse(KeySpec spec, Request request) {
        return declared.keyUse == null ? spec.use() : declared.keyUse.apply(request);
    }

    /** Its calls on this server. */
    public CommandStats stats() {
        return stats;
    }

    public String summary() {
        return declared.summary;
    }

    /** How this differs from Valkey's command, or empty. */
    public String difference() {
        return declared.difference;
    }

    /** A command while it is being declared. */
    public static final class Builder {
        private final String name;
        private final String arguments;
        private final Set<CommandFlag> flags = EnumSet.noneOf(CommandFlag.class);
        private final EnumSet<AclCategory> categories = EnumSet.noneOf(AclCategory.class);
        private final List<KeySpec> keySpecs = new ArrayList<>();
        private final List<KeySpec> valueKeys = new ArrayList<>();
        private Predicate<Request> readsValuesIf = _ -> true;
        private @Nullable BiConsumer<Call, DiskValueFetcher> otherValues;
        private @Nullable Consumer<Request> preparation;
        private ExtraAccess reach = ExtraAccess.NOTHING;
        private List<Command> counterparts = List.of();
        private List<CommandTip> tips = List.of();
        private @Nullable Function<Request, KeyUse> keyUse;
        private @Nullable String event;
        private Scope scope = Scope.KEYS;
        private @Nullable Predicate<Request> locksEveryShardIf;
        private @Nullable SecretArguments secrets;
        private Predicate<Request> isPassedOn = _ -> false;
        private int arity = 1;
        private boolean runsWhenSubscribed;
        private boolean needsSession;
        private boolean mayWrite;
        private String summary = "";
        private String difference = "";

        private Builder(String usage) {
            int space = usage.indexOf(' ');
            name = space < 0 ? usage : usage.substring(0, space);
            arguments = usage.substring(name.length()).strip();
        }

        /** The exact number of words, the name included. */
        public Builder arity(int words) {
            arity = words;
            return this;
        }

        public Builder minArity(int words) {
            return arity(-words);
        }

        /** The next argument is a key. */
        public Builder key(KeyUse use) {
            return keys(new KeySpec.Range(use, keySpecs.size() + 1, 1, 1));
        }

        /** Every argument is a key. */
        public Builder allKeys(KeyUse use) {
            return keys(new KeySpec.Range(use, 1, KeySpec.ALL, 1));
        }

        public Builder allKeysButLast(KeyUse use) {
            return keys(new KeySpec.Range(use, 1, KeySpec.ALL_BUT_LAST, 1));
        }

        /** The arguments are keys and values in turns. */
        public Builder keyValuePairs(KeyUse use) {
            return keys(new KeySpec.Range(use, 1, KeySpec.ALL, 2));
        }

        public Builder keys(KeySpec spec) {
            keySpecs.add(spec);
            return spec instanceof KeySpec.Range ? this : flags(CommandFlag.MOVABLEKEYS);
        }

        /** Tells what a request does with its keys, where that depends on its options. */
        public Builder keyUse(Function<Request, KeyUse> keyUse) {
            this.keyUse = keyUse;
            return this;
        }

        /** It reads the values of the keys just declared, so any on disk are fetched beforehand. */
        public Builder withValue() {
            valueKeys.add(keySpecs.getLast());
            return this;
        }

        /** As {@link #withValue}, for the requests that pass a test. */
        public Builder withValueIf(Predicate<Request> test) {
            readsValuesIf = test;
            return withValue();
        }

        /** It reads values that its keys do not name. This finds them, and changes nothing. */
        public Builder readsValues(BiConsumer<Call, DiskValueFetcher> finder) {
            otherValues = finder;
            return this;
        }

        /**
         * Slow work to do first, with no shard locked. In MULTI it is done as the request is
         * queued.
         */
        public Builder prepares(Consumer<Request> preparation) {
            this.preparation = preparation;
            return this;
        }

        /** Tells ACL rules what it touches besides its keys and the selected database. */
        public Builder reaches(ExtraAccess reach) {
            this.reach = reach;
            return this;
        }

        /**
         * Takes the commands of Redis that give the same power. Rules that were written for Redis
         * cannot know this one, so a user who is denied all of them needs a rule that names it.
         */
        public Builder deniedWith(List<Command> counterparts) {
            this.counterparts = counterparts;
            return this;
        }

        /** Names the keyspace event of its writes, if that is not the command's own name. */
        public Builder notifies(String event) {
            this.event = event;
            return this;
        }

        /** Keeps words out of the command logs and MONITOR. */
        public Builder hides(SecretArguments secrets) {
            this.secrets = secrets;
            return this;
        }

        public Builder locks(Scope scope) {
            this.scope = scope;
            return this;
        }

        /** It locks every shard for the requests that pass a test, and its keys' for the rest. */
        public Builder locksEveryShardIf(Predicate<Request> test) {
            locksEveryShardIf = test;
            return this;
        }

        public Builder flags(CommandFlag... more) {
            flags.addAll(List.of(more));
            return this;
        }

        public Builder fast() {
            return flags(CommandFlag.FAST);
        }

        /** It may make the data larger. */
        public Builder grows() {
            return flags(CommandFlag.DENYOOM);
        }

        /** It is no write, but a primary passes it on, so it is refused and paused as one is. */
        public Builder passedOn() {
            isPassedOn = _ -> true;
            return this;
        }

        /**
         * It runs a script, whose writes are refused one by one where a write would be.
         *
         * @param asks whether a request's script has not declared that it only reads
         */
        public Builder mayWrite(Predicate<Request> asks) {
            mayWrite = true;
            isPassedOn = asks;
            return this;
        }

        /** It does not depend on the data, so Redis allows it while that is loading or stale. */
        public Builder anytime() {
            return flags(CommandFlag.LOADING, CommandFlag.STALE);
        }

        /** It changes only the client's own state. */
        public Builder ownState() {
            return anytime().flags(CommandFlag.NOSCRIPT, CommandFlag.ALLOW_BUSY);
        }

        /**
         * Its only effect is on later commands of the same client, so the embedded API refuses it
         * outside a session.
         */
        public Builder needsSession() {
            needsSession = true;
            return this;
        }

        public Builder admin() {
            return flags(CommandFlag.ADMIN, CommandFlag.NOSCRIPT)
                    .in(AclCategory.ADMIN, AclCategory.DANGEROUS);
        }

        /** It may wait for a key, by {@link Call#tryOrBlock}. */
        public Builder blocking() {
            return flags(CommandFlag.BLOCKING).in(AclCategory.BLOCKING);
        }

        public Builder pubsub() {
            return flags(CommandFlag.PUBSUB).in(AclCategory.PUBSUB);
        }

        /** A RESP2 subscriber may send it: its reply cannot be taken for a message. */
        public Builder evenWhenSubscribed() {
            runsWhenSubscribed = true;
            return this;
        }

        public Builder in(AclCategory... more) {
            categories.addAll(List.of(more));
            return this;
        }

        public Builder tips(CommandTip... tips) {
            this.tips = List.of(tips);
            return this;
        }

        public Builder summary(String summary) {
            this.summary = summary;
            return this;
        }

        public Builder differs(String difference) {
            this.difference = difference;
            return this;
        }

        public Command runs(Consumer<Call> body) {
            return new Command(this, body);
        }

        /** Finishes a command that is only a name for its subcommands. */
        public Command container() {
            return minArity(2)
                    .runs(
                            _ -> {
                                throw CommandException.wrongArity(name);
                            });
        }
    }
}
